-- Methods and sweeps run in a sandbox, and get their few globals from the harness.
std = "lua54"
max_line_length = 100
not_globals = { "debug", "dofile", "io", "load", "loadfile", "os", "package", "require" }
read_globals = { "use" }

local sweep = { read_globals = { "data", "device" } }
files["scripts/presets"] = sweep
files["kernels/harness"] = sweep
