"""The guides to Vulkan and WebGPU, followed as they are written, and examples/web."""

import re
import shlex
import shutil
import subprocess

from chromium_page import run_page
from harness import BINARY, ROOT
from test_export_c import EXAMPLE, execute
from test_export_js import typescript
from wgsl_helpers import needs_chromium, needs_naga

QUICKLY = ("-m", "global", "-a", "cache=hot", "--samples", "6", "--max-time", "0")


def follow(tilesweep, folder, name, language):
    """Measures and exports. Returns the guide's program, its further commands, and its outcome."""
    guide = (ROOT / "docs/guides" / name).read_text()
    (folder / "places.csv").write_text("lon,lat\n" + "".join(f"{i},{i % 7}\n" for i in range(99)))
    program = re.search(rf"```{language}\n(.*?)```", guide, re.DOTALL)[1]
    prose = guide.replace(program, "")
    run, export, *more = re.findall(r"^    (\S.*)", prose, re.MULTILINE)
    tilesweep(*shlex.split(run)[1:], *QUICKLY, cwd=folder, code=0)
    tilesweep(*shlex.split(export)[1:], cwd=folder, code=0)
    return program, more, re.search(r"`(the tiles hold .*?)`", prose)[1]


def test_the_vulkan_guide(tilesweep, tmp_path):
    program, commands, outcome = follow(tilesweep, tmp_path, "vulkan.md", "c")
    (tmp_path / "src" / "main.c").write_text(program)
    for name in ("gpu.h", "gpu.c"):
        shutil.copy(EXAMPLE / name, tmp_path / "src")
    assert outcome in execute(tilesweep, ["sh", "-ec", "\n".join(commands)], tmp_path)


PAGES = """
  const until = async (test) => { while (!test()) await new Promise((go) => setTimeout(go, 50)); };
  async function open(src) {
    const frame = Object.assign(document.createElement("iframe"), { src, width: 200, height: 100 });
    document.documentElement.append(frame);
    await new Promise((loaded) => (frame.onload = loaded));
    return frame.contentWindow;
  }
  const text = (page) => page.document.documentElement.innerText;

  const guide = await open("site/");
  await until(() => text(guide));

  const map = await open("web/"), canvas = map.document.querySelector("canvas");
  await until(() => !text(map).includes("Loading"));
  const whole = text(map);
  if (whole.includes("Failed")) throw new Error(whole);
  canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: -600, clientX: 100, clientY: 30 }));
  await until(() => !text(map).startsWith("23,461"));
  await new Promise((drawn) => map.requestAnimationFrame(drawn));
  const copy = new OffscreenCanvas(200, 100).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const reds = copy.getImageData(0, 0, 200, 100).data.filter((_, i) => i % 4 === 0);
  return [text(guide), whole, text(map), reds.filter((red) => red > 200).length];"""


@needs_naga
@needs_chromium
def test_the_webgpu_guide_and_the_map(tilesweep, tmp_path):
    program, (write_page, _serve), outcome = follow(tilesweep, tmp_path, "webgpu.md", "js")
    (tmp_path / "site" / "main.js").write_text(program)
    subprocess.run(["sh", "-c", write_page], cwd=tmp_path, check=True)

    web = tmp_path / "web"
    shutil.copytree(ROOT / "examples" / "web", web, ignore=shutil.ignore_patterns("generated"))
    make = ["make", "generated", f"TILESWEEP={BINARY}", f"DATA={ROOT / 'datasets' / 'cities'}"]
    execute(tilesweep, make, web)
    typescript(tmp_path, "--allowJs", "--checkJs", "--skipLibCheck", web / "main.js")
    assert (web / "main.js").read_text().count("// tilesweep") <= 10

    (guide, whole, zoomed, bright), _ = run_page(tmp_path, PAGES)
    assert guide == outcome
    assert re.match(r"23,461 of 23,461 points in view\nGPU time to cull and bin: \d+ µs", whole)
    assert 1000 < int(zoomed.split()[0].replace(",", "")) < 23461
    assert "GeoNames" in zoomed, "an error would have replaced the credit"
    assert 500 < bright < 15000
