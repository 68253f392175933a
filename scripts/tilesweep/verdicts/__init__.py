"""Judges the rules of thumb on each device. docs/reference/report.md gives the experiments."""

from tilesweep.verdicts import contention, cost, filtering, host, layout, repeats, workgroups
from tilesweep.verdicts.evidence import Evidence, gather
from tilesweep.verdicts.model import Check, Finding, Outcome, Rule

__all__ = ["RULES", "Check", "Evidence", "Finding", "Outcome", "Rule", "gather"]

# fmt: off
RULES = (
    Rule(1, cost.streaming_passes, "cost in streaming passes",
         "On 4M points, count and scatter takes about 2.4 streaming passes, scan compaction 2.1 "
         "and a 32-bit radix sort 9.2"),
    Rule(2, cost.binning_beats_sorting, "binning against sorting",
         "A sort costs at least three times as much as binning"),
    Rule(3, contention.tile_band, "where contention fades",
         "Contention has faded by 1,000 to 4,000 tiles, and with more a sort keeps up"),
    Rule(4, contention.collapse, "16 tiles, by dataset and order",
         "With 16 tiles contention cripples binning, and the more so on dense data"),
    Rule(5, contention.privatising, "global against private counters",
         "Counters private to a workgroup end almost all contention"),
    Rule(6, contention.scan_is_negligible, "the scan's share of binning",
         "Scanning the counts costs next to nothing"),
    Rule(7, repeats.order_changes, "outputs of repeated runs",
         "Atomics give a new order on each run, and scans the same one"),
    Rule(8, cost.scan_beats_sorting, "ordered binning against sorting",
         "For repeatable output, a scan costs less than a sort"),
    Rule(9, workgroups.rarely_best, "workgroup size by survival",
         "The safe workgroup size, 256, is seldom the best, and the best moves with survival"),
    Rule(10, filtering.shared_counter, "a filter's counter",
         "A filter with one shared counter slows as more survive; with one atomic per workgroup "
         "it does not"),
    Rule(11, filtering.tiles_beat_flat, "culling by tile against a flat filter",
         "A workgroup for each tile, skipping unseen tiles, is faster than testing every feature"),
    Rule(12, layout.reads_faster, "the input's order and layout",
         "Input is faster to process when grouped by tile, and with an array for each field"),
    Rule(13, filtering.one_pass, "one pass against two",
         "Two predicates are faster in one pass than in a pass each"),
    Rule(14, filtering.box_test_pays, "the gain from a box test",
         "Testing a polygon's box first saves time"),
    Rule(15, host.transfers, "reading back against filtering",
         "Survivors are slower to read back than to find, and an append costs by its size"),
    Rule(16, filtering.memory, "a filter's memory",
         "A box filter needs about 24 bytes of memory per feature"),
    Rule(17, host.cpu_against_gpu, "a C loop against the device",
         "At 4M features a CPU misses a 16 ms frame, yet it counts a fixed grid sooner"),
    Rule(18, layout.boxes_cost_more, "binning boxes against centres",
         "Binning whole boxes gives more entries than binning centres, and takes longer"),
    Rule(19, repeats.sums_barely_move, "the spread of a tile's sum",
         "The order of a tile's float32 sum changes only its last two bits"),
)
# fmt: on
