"""A model of your own, in PyTorch: pgm streams the puzzles, and scores the answers. See docs/own-model.md."""

import copy
import json
import os
import subprocess
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

PGM = [os.environ["PGM_BIN"], "task"]
task = json.loads(subprocess.check_output([*PGM, "info"]))
side, settings = task["imageSize"], {"learningRate": 1e-3, "width": 128, "batchSize": 64} | task["parameters"]
device = torch.device("cuda" if task["gpus"] else "cpu")


def batches(split: str, epoch: int = 1) -> Iterator[tuple[Tensor, Tensor]]:
    """Yields panels of shape (batch, 16, side, side) and targets. The test split's targets are zeroes."""
    with subprocess.Popen([*PGM, "stream", f"--split={split}", f"--epoch={epoch}"], stdout=subprocess.PIPE) as pgm:
        assert pgm.stdout
        while data := pgm.stdout.read(int(settings["batchSize"]) * task["recordBytes"]):
            records = torch.frombuffer(bytearray(data), dtype=torch.uint8).view(-1, task["recordBytes"]).to(device)
            pixels = 16 * side * side
            yield 1 - records[:, :pixels].reshape(-1, 16, side, side) / 255, records[:, pixels].long()
    if pgm.returncode:
        raise SystemExit(pgm.returncode)


class Compare(nn.Module):
    """Scores a candidate by how it compares with the other panels of its row and of its column."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.encode = nn.Sequential(nn.Flatten(2), nn.Linear(side * side, width), nn.ReLU(), nn.LayerNorm(width))
        self.relate = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, panels: Tensor) -> Tensor:
        codes = self.encode(panels)
        candidates = codes[:, 8:]
        lines = [[codes[:, [a]] * candidates, codes[:, [b]] * candidates, candidates] for a, b in ((6, 7), (2, 5))]
        return torch.stack([self.relate(torch.cat(line, 2)) for line in lines]).sum((0, 3))


def answer(model: nn.Module, split: str) -> tuple[Tensor, Tensor]:
    with torch.no_grad():
        scores, targets = zip(*((model(panels), target) for panels, target in batches(split)), strict=True)
    return torch.cat(scores), torch.cat(targets)


def main() -> None:
    torch.manual_seed(task["seed"])
    torch.set_num_threads(task["threads"])
    model = Compare(int(settings["width"])).to(device)
    adam = torch.optim.Adam(model.parameters(), settings["learningRate"])
    curve, best, best_epoch, best_loss = [], model, 0, float("inf")
    for epoch in range(1, task["training"]["maxEpochs"] + 1):
        losses = []
        for panels, target in batches("train", epoch):
            loss = F.cross_entropy(model(panels), target)
            adam.zero_grad()
            torch.autograd.backward(loss)
            adam.step()
            losses.append(loss.detach())
        scores, targets = answer(model, "validation")
        accuracy = 100 * (scores.argmax(1) == targets).float().mean().item()
        now = F.cross_entropy(scores, targets).item()
        point = {"epoch": epoch, "trainLoss": torch.stack(losses).mean().item(), "validationLoss": now}
        curve.append(point | {"validationAccuracy": accuracy})
        subprocess.run([*PGM, "progress", f"--epoch={epoch}", f"--validation-accuracy={accuracy}"], check=True)
        if now < best_loss:
            best, best_epoch, best_loss = copy.deepcopy(model), epoch, now
        elif epoch - best_epoch >= task["training"]["patience"]:
            break

    if "PGM_OUTPUT" in os.environ:
        torch.save(best.state_dict(), os.path.join(os.environ["PGM_OUTPUT"], "weights.pt"))
    answers = {split: answer(best, split)[0].argmax(1).tolist() for split in ("validation", "test")}
    facts = {"curve": curve, "bestEpoch": best_epoch, "parameterCount": sum(w.numel() for w in best.parameters())}
    raise SystemExit(subprocess.run([*PGM, "report"], input=json.dumps(answers | facts), text=True).returncode)


if __name__ == "__main__":
    main()
