package puzzle

// The official lists were never published. These are part of the generator's version, and no seed changes them.

// heldOutTriples has one triple for each attribute, and every relation.
var heldOutTriples = StructureOf(
	Triple{ShapeSize, OR},
	Triple{ShapeColor, Progression},
	Triple{ShapeType, XOR},
	Triple{ShapeNumber, ConsistentUnion},
	Triple{ShapePosition, AND},
	Triple{LineColor, ConsistentUnion},
	Triple{LineType, OR},
)

var heldOutTriplePairs = []Structure{
	// Seen in official test files.
	StructureOf(Triple{LineColor, AND}, Triple{ShapeSize, ConsistentUnion}),
	StructureOf(Triple{LineColor, OR}, Triple{ShapeSize, OR}),
	StructureOf(Triple{LineColor, OR}, Triple{ShapeType, Progression}),
	StructureOf(Triple{LineColor, XOR}, Triple{ShapePosition, AND}),
	StructureOf(Triple{LineColor, XOR}, Triple{ShapeType, OR}),
	StructureOf(Triple{LineColor, Progression}, Triple{ShapeSize, OR}),
	StructureOf(Triple{LineType, OR}, Triple{ShapeColor, ConsistentUnion}),
	StructureOf(Triple{LineType, OR}, Triple{ShapeSize, OR}),
	StructureOf(Triple{LineType, XOR}, Triple{ShapeColor, XOR}),
	StructureOf(Triple{LineType, XOR}, Triple{ShapeColor, ConsistentUnion}),
	StructureOf(Triple{LineType, XOR}, Triple{ShapeSize, XOR}),
	StructureOf(Triple{LineType, ConsistentUnion}, Triple{ShapeColor, AND}),
	StructureOf(Triple{LineType, ConsistentUnion}, Triple{ShapeColor, Progression}),
	StructureOf(Triple{LineType, ConsistentUnion}, Triple{ShapePosition, OR}),
	StructureOf(Triple{LineType, ConsistentUnion}, Triple{ShapeSize, OR}),
	StructureOf(Triple{ShapeColor, Progression}, Triple{ShapeType, OR}),
	StructureOf(Triple{ShapeNumber, ConsistentUnion}, Triple{ShapeSize, Progression}),
	StructureOf(Triple{ShapeSize, AND}, Triple{ShapeType, ConsistentUnion}),
	StructureOf(Triple{ShapeSize, OR}, Triple{ShapeType, Progression}),

	// Drawn once, at random, from the other pairs that can occur.
	StructureOf(Triple{ShapeSize, Progression}, Triple{ShapeType, Progression}),
	StructureOf(Triple{ShapeSize, Progression}, Triple{ShapeType, OR}),
	StructureOf(Triple{ShapeSize, Progression}, Triple{ShapeType, AND}),
	StructureOf(Triple{ShapeSize, Progression}, Triple{ShapeNumber, Progression}),
	StructureOf(Triple{ShapeSize, Progression}, Triple{LineColor, OR}),
	StructureOf(Triple{ShapeSize, Progression}, Triple{LineType, OR}),
	StructureOf(Triple{ShapeSize, XOR}, Triple{LineColor, AND}),
	StructureOf(Triple{ShapeSize, XOR}, Triple{LineType, OR}),
	StructureOf(Triple{ShapeSize, ConsistentUnion}, Triple{ShapeType, Progression}),
	StructureOf(Triple{ShapeSize, ConsistentUnion}, Triple{LineType, AND}),
	StructureOf(Triple{ShapeColor, AND}, Triple{LineType, XOR}),
	StructureOf(Triple{ShapeColor, ConsistentUnion}, Triple{ShapeNumber, Progression}),
	StructureOf(Triple{ShapeColor, ConsistentUnion}, Triple{LineType, ConsistentUnion}),
	StructureOf(Triple{ShapeType, XOR}, Triple{LineColor, OR}),
	StructureOf(Triple{ShapeType, OR}, Triple{LineColor, ConsistentUnion}),
	StructureOf(Triple{ShapeType, AND}, Triple{LineColor, Progression}),
	StructureOf(Triple{ShapeType, AND}, Triple{LineColor, ConsistentUnion}),
	StructureOf(Triple{ShapeNumber, Progression}, Triple{LineColor, AND}),
	StructureOf(Triple{ShapeNumber, ConsistentUnion}, Triple{LineColor, Progression}),
	StructureOf(Triple{ShapeNumber, ConsistentUnion}, Triple{LineColor, AND}),
	StructureOf(Triple{ShapePosition, XOR}, Triple{LineColor, OR}),
}

// heldOutAttributePairs covers every attribute.
var heldOutAttributePairs = []Set{
	SetOf(int(ShapeSize), int(ShapeColor)),
	SetOf(int(ShapeType), int(ShapeNumber)),
	SetOf(int(ShapePosition), int(LineColor)),
	SetOf(int(ShapeSize), int(LineType)),
}
