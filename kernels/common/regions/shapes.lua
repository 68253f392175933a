-- The tunables of plan.lua, what its shaders keep in shared memory, and how they share the work.
--
--   residents  how many filling workgroups should fit in a core's shared memory together
local dispatch = use("dispatch")

local shapes = {}

local SIDE = 8 -- of a region, as in layout.glsl
local WORKGROUP, ITEMS, RESIDENTS = 256, 4, 4
local SHORTEST_BLOCK, MOST_ITEMS = 128, 32
local FINE_WORDS, MOST_WORDS = 4, 8 -- for each invocation in a round of expand.glsl
local SPANS = 2048
local FEW_CHUNKS, FEW_BLOCKS = 4, 64 -- for a region that has no list, and in each of those
local LOOPS_A_ROUND, LOOPS_A_BLOCK = 128, 256 -- at most, in one invocation

shapes.REGION_TILES = SIDE * SIDE

shapes.tunables = {
  workgroup = dispatch.workgroups(WORKGROUP),
  items = { ITEMS, 2, 8 },
  residents = { RESIDENTS, 1, 2, 3 },
}

-- The defines of a level's two shaders. Its stage takes what shared memory is left.
local function level(lines, words, tune, device)
  local block, cells = tune.workgroup * tune.items, dispatch.round_up(lines * lines // 4, 4)
  local subgroup = dispatch.subgroup_size({ workgroup = tune.workgroup }, device)
  local scan = subgroup and tune.workgroup // subgroup or tune.workgroup + tune.workgroup // 4
  local teams = 32 * words // tune.items
  local taken = (lines + 2) * block // 32 + cells + teams + scan + 20
  local stage = (dispatch.shared_budget(tune.residents, device) // 4 - taken) // 32 * 32
  local both = { WORKGROUP = tune.workgroup, ITEMS = tune.items, LINES = lines, CELLS = cells }
  return {
    count = dispatch.merge(both, { STAGE = block }),
    fill = dispatch.merge(both, { STAGE = stage, WORDS = words }),
  }
end

-- The first level's window holds the regions of a grid twice as wide as it is tall, or of less if
-- `most_lines` says so. A round takes no more words than it needs to reach them all.
local function coarse_level(job, most_lines, tune, device)
  local across = math.sqrt(2 * job.tiles) / SIDE
  local lines = math.min(math.ceil(across) + math.ceil(across / 2) + 1, most_lines)
  local words = dispatch.divide_up(job.tiles * tune.items, 32 * shapes.REGION_TILES)
  local most_words = math.min(MOST_WORDS, tune.workgroup * tune.items // 32)
  return level(lines, math.min(dispatch.power_of_two_above(words), most_words), tune, device)
end

local function is_valid(tune)
  local block = tune.workgroup * tune.items
  local is_whole = dispatch.is_power_of_two(block) and tune.workgroup >= 32
  return is_whole and tune.items <= MOST_ITEMS and block >= SHORTEST_BLOCK
end

-- Fewer residents, until the stage holds a block and a half.
function shapes.defaults(job, tune, device)
  local workgroup = dispatch.workgroup_within(device.cpu and 128 or WORKGROUP, device.max_workgroup)
  local chosen = { workgroup = workgroup, items = ITEMS, residents = RESIDENTS }
  chosen = dispatch.merge(chosen, tune)
  while not tune.residents and chosen.residents > 1 and is_valid(chosen) do
    local coarse = coarse_level(job, math.huge, chosen, device)
    local fine = level(2 * SIDE, FINE_WORDS, chosen, device)
    if 2 * math.min(coarse.fill.STAGE, fine.fill.STAGE) >= 3 * chosen.workgroup * chosen.items then
      break
    end
    chosen.residents = chosen.residents - 1
  end
  return chosen
end

-- Both levels, or nil and why not.
function shapes.of(job, tune, device)
  if not is_valid(tune) then
    return nil, "needs powers of two: at least 32 invocations and 128 boxes, and at most 32 items"
  end
  local block, fine = tune.workgroup * tune.items, level(2 * SIDE, FINE_WORDS, tune, device)
  local coarse = coarse_level(job, math.huge, tune, device)
  while coarse.fill.STAGE < block and coarse.fill.LINES > SIDE do
    coarse = coarse_level(job, coarse.fill.LINES - 1, tune, device)
  end
  if math.min(coarse.fill.STAGE, fine.fill.STAGE) < block then
    return nil, "a block of so many boxes does not fit in shared memory"
  end
  local most_regions = dispatch.divide_up(job.tiles, SIDE) -- on a grid of one row
  return { block = block, coarse = coarse, fine = fine, most_regions = most_regions }
end

-- How many blocks a workgroup can take through so many cells and windows, within the device's
-- limit on loops.
local function most_blocks(cells, windows, tune, device)
  local rounds = cells * tune.items // 32 + windows
  local loops = rounds * LOOPS_A_ROUND + windows * LOOPS_A_BLOCK
  return math.min(device.max_iterations // loops, 1 << 24)
end

-- The push constants of layout.glsl, or nil where loops would pass the device's limit.
function shapes.work(job, shape, tune, device)
  local windows = shape.most_regions // (shape.coarse.fill.LINES - 1) + 1
  local in_span = most_blocks(shape.most_regions, windows, tune, device)
  local in_chunk = most_blocks(shapes.REGION_TILES, 1, tune, device)
  if math.min(in_span, in_chunk) == 0 then
    return nil
  end
  local blocks = math.max(dispatch.divide_up(job.n, shape.block), 1)
  local spans = math.max(SPANS, dispatch.divide_up(blocks, math.min(in_span, in_chunk)))
  spans = math.min(spans, blocks)
  -- A box has no more records than entries, nor than 4 and a quarter of its entries. The least
  -- room is for frames that overflow, so that most stay quick.
  local records = math.min(job.capacity, 4 * job.n + job.capacity // 4)
  records = math.max(records, job.n + job.n // 2)
  records = math.max(math.min(records, device.max_binding_bytes // 8), 1)
  local longest = math.min(math.max(dispatch.divide_up(blocks, FEW_CHUNKS), FEW_BLOCKS), in_chunk)
  local chunks = records // shape.block + shape.most_regions * dispatch.divide_up(blocks, longest)
  local usual = 2 * spans + math.min(shape.coarse.fill.CELLS, shape.most_regions)
  local turns = in_chunk // math.max(longest, dispatch.divide_up(blocks, spans))
  return {
    spans = spans,
    records = records,
    chunks = chunks,
    longest = longest * shape.block,
    groups = math.max(math.min(usual, chunks), dispatch.divide_up(chunks, turns)),
  }
end

return shapes
