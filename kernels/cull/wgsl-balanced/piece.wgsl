const NEEDS_TEST = ~0u;

// One workgroup's share of the primitives: at most a block.
struct Piece {
    first: u32,
    count: u32,
    destination: u32, // in `survivors`, if all of it survives; otherwise NEEDS_TEST
    padding: u32,
}
