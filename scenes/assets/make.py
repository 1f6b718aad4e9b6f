#!/usr/bin/env python3
"""Makes sky.hdr, vase.obj, vase.mtl and vase.jpg. Needs numpy and pillow."""
from pathlib import Path

import numpy as np
from PIL import Image

HERE = Path(__file__).parent


def sky(width=256, height=128):
    longitude, polar = np.meshgrid((np.arange(width) + 0.5) / width * 2 * np.pi - np.pi, (np.arange(height) + 0.5) / height * np.pi)
    x, y, z = np.sin(polar) * np.sin(longitude), np.cos(polar), -np.sin(polar) * np.cos(longitude)
    haze = np.exp(-4 * abs(y))[..., None]
    colour = haze * [0.85, 0.85, 0.85] + (1 - haze) * [0.13, 0.28, 0.7]
    u, v = x / (abs(y) + 0.25), z / (abs(y) + 0.25)
    billows = sum(np.sin(k * u * 1.7 + 2 * np.sin(k * v + k)) * np.sin(k * v * 1.3 + k * k) / k for k in (1, 2, 3.7, 7.1))
    cloud = np.clip(billows * 1.4 - 0.25, 0, 1)[..., None] * (1 - haze)
    colour = colour * (1 - cloud) + cloud * 1.1
    sun = (-0.62 * x + 0.56 * y + 0.55 * z) / np.linalg.norm([0.62, 0.56, 0.55])
    colour += np.exp((sun - 1) * 1200)[..., None] * [620, 540, 420]
    colour[y < -0.03] *= 0.3
    mantissa, exponent = np.frexp(colour.max(2))
    pixels = np.dstack([colour * (mantissa * 256 / colour.max(2))[..., None], exponent + 128]).astype(np.uint8)
    (HERE / "sky.hdr").write_bytes(f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode() + pixels.tobytes())


def vase(rings=28, sides=32):
    lines = ["mtllib vase.mtl", "usemtl porcelain", "s 1"]
    for v in np.linspace(0, 1, rings + 1):
        radius = 0.36 + 0.52 * np.exp(-(((v - 0.42) / 0.27) ** 2)) - 0.13 * np.exp(-(((v - 0.84) / 0.12) ** 2)) + 0.1 * v**14
        lines += [f"v {radius * np.sin(a):.4f} {2.4 * v:.4f} {radius * np.cos(a):.4f}" for a in np.arange(sides) / sides * 2 * np.pi]
        lines += [f"vt {4 * side / sides:.4f} {0.995 * v:.4f}" for side in range(sides + 1)]
    for ring in range(rings):
        for side in range(sides):
            corners = (ring, side), (ring, side + 1), (ring + 1, side + 1), (ring + 1, side)
            lines.append("f " + " ".join(f"{r * sides + s % sides + 1}/{r * (sides + 1) + s + 1}" for r, s in corners))
    (HERE / "vase.obj").write_text("\n".join(lines) + "\n")
    (HERE / "vase.mtl").write_text("newmtl porcelain\nKd .95 .95 .95\nKs .35 .35 .35\nNs 120\nmap_Kd vase.jpg\n")

    u, v = np.meshgrid(np.linspace(-0.5, 0.5, 384), np.linspace(1, 0, 768))
    radius, angle = np.hypot(u, (v - 0.42) * 2.1), np.arctan2(u, (v - 0.42) * 2.1)
    petals = 0.2 + 0.2 * abs(np.cos(4 * angle))
    ink = (radius < 0.07) | ((radius > 0.11) & (radius < petals) & (abs(radius - petals + 0.05) > 0.012))
    for band in 0.1, 0.74, 0.92:
        ink |= (abs(abs(v - band) - 0.045) < 0.006) | (abs(v - band - 0.022 * np.sin(u * 8 * np.pi)) < 0.009)
    Image.fromarray(np.where(ink[..., None], [25, 55, 150], [245, 245, 238]).astype(np.uint8)).save(HERE / "vase.jpg", quality=90)


sky()
vase()
