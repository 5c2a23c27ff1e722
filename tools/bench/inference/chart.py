"""Draws tenon's speed against the fastest peer, as SVG."""

from collections.abc import Sequence
from html import escape

from inference.timing_round import TimingRounds

LEFT, WIDTH, TOP, BAR = 190, 460, 44, 9
COLOURS = ["#1f6feb", "#8ab8f5", "#6e7781"]


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw_chart(timings: Sequence[TimingRounds]) -> str:
    names = list(dict.fromkeys(timing.case.name for timing in timings))
    counts = sorted({timing.threads for timing in timings})
    row = BAR * len(counts) + 8
    scale = WIDTH / max(1.5, *(timing.speed for timing in timings))
    bottom = TOP + row * len(names)
    parts = [text(LEFT, 14, "Speed against the fastest peer; above 1, tenon is faster")]
    for index, count in enumerate(counts):
        x, colour = LEFT + 100 * index, COLOURS[index % len(COLOURS)]
        parts.append(f'<rect x="{x}" y="23" width="{BAR}" height="{BAR}" fill="{colour}"/>')
        parts.append(text(x + 14, 32, f"{count} thread{'s' * (count > 1)}"))
    parts += [text(LEFT - 8, TOP + row * (i + 0.5), name, "end") for i, name in enumerate(names)]
    for timing in timings:
        index = counts.index(timing.threads)
        y = TOP + row * names.index(timing.case.name) + BAR * index
        size = f'width="{timing.speed * scale:.0f}" height="{BAR}"'
        parts.append(f'<rect x="{LEFT}" y="{y}" {size} fill="{COLOURS[index % len(COLOURS)]}"/>')
    for half in range(1, int(2 * WIDTH / scale) + 1):
        x, stroke = round(LEFT + half * scale / 2), "#000" if half == 2 else "#0002"
        parts.append(f'<path d="M{x} {TOP - 4}V{bottom}" stroke="{stroke}"/>')
        parts.append(text(x, bottom + 14, f"{half / 2:g}x", "middle"))
    size = f'width="{LEFT + WIDTH + 20}" height="{bottom + 22}"'
    font = 'font-family="sans-serif" font-size="12"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
