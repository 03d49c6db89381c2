echo '{"validation": [0, 1, 2, 3, 4, 5], "test": [7, 6, 5, 4, 3, 2]}' | "$PGM_BIN" task report
