"""Writes frames to a GIF or MP4 file as they come, so that memory stays flat."""

import contextlib
import re
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from gymzoo.errors import InputError
from gymzoo.inputs.files import replacing

Write = Callable[[np.ndarray, int], None]
"""Takes an RGB frame, and the number of beats for which to show it."""
UNCHANGED = 255


def check_path(path: Path) -> None:
    if path.suffix.lower() not in (".gif", ".mp4", ".png"):
        raise InputError(
            f"cannot record to {path}: the name must end in .gif or .mp4, or .png for one frame"
        )
    if path.is_dir():
        raise InputError(f"cannot record to {path}: it is a folder")


def save_frame(path: Path, frame: np.ndarray) -> None:
    with replacing(path) as file:
        Image.fromarray(frame).save(file, "png")


@contextlib.contextmanager
def recorder(path: Path, size: tuple[int, int], fps: float) -> Iterator[Write]:
    """The file appears only once it is whole."""
    kind = _gif if path.suffix.lower() == ".gif" else _mp4
    with replacing(path) as file, kind(file, size, fps) as write:
        yield write


@contextlib.contextmanager
def _gif(file: BinaryIO, size: tuple[int, int], fps: float) -> Iterator[Write]:
    """A frame holds only the pixels that changed, in a palette of their own."""
    blank = Image.new("P", size)
    blank.info["version"] = b"89a"
    file.writelines(GifImagePlugin.getheader(blank, info={"loop": 0})[0])
    shown = np.full((*size[::-1], 3), -1, np.int16)

    def write(frame: np.ndarray, beats: int) -> None:
        differs = frame != shown
        changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
        changed[0, 0] |= not changed.any()
        shown[:] = frame
        rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
        part = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
        pixels = Image.fromarray(frame[changed][np.newaxis])
        # Median cut is exact when the colours fit the palette. Pillow 13's default is not.
        quantized = pixels.quantize(UNCHANGED, method=Image.Quantize.MEDIANCUT)
        numbers = np.full(changed.shape, UNCHANGED, np.uint8)
        numbers[changed] = np.asarray(quantized)[0]
        picture = Image.fromarray(numbers[part])
        picture.putpalette(bytes(quantized.getpalette() or ()).ljust(768, b"\0"))
        blocks = GifImagePlugin.getdata(
            picture,
            (int(columns[0]), int(rows[0])),
            # Browsers slow down anything under 20 ms, and the format holds 655 seconds at most.
            duration=int(np.clip(round(1000 * beats / fps, -1), 20, 600_000)),
            transparency=UNCHANGED,
            disposal=1,
            include_color_table=True,
        )
        file.writelines(blocks)
        blocks.clear()  # or Pillow holds them until the next collection of cycles

    yield write
    file.write(b";")


@contextlib.contextmanager
def _mp4(file: BinaryIO, size: tuple[int, int], fps: float) -> Iterator[Write]:
    """Runs ffmpeg itself, because imageio-ffmpeg's writer ignores how it ended."""
    command = [
        *(_ffmpeg(), "-y", "-loglevel", "level+error", "-f", "rawvideo", "-pix_fmt", "rgb24"),
        *("-s", f"{size[0]}x{size[1]}", "-r", str(max(fps, 0.01)), "-i", "-"),
        *("-pix_fmt", "yuv420p", "-crf", "15", "-preset", "veryfast", "-f", "mp4"),
        str(Path(file.name).resolve()),
    ]
    encoder = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    frames, log, cut_short = encoder.stdin, encoder.stderr, False
    assert frames is not None and log is not None

    def write(frame: np.ndarray, beats: int) -> None:
        for _ in range(beats):
            frames.write(frame.tobytes())

    with log, ThreadPoolExecutor(1) as reader:  # a full pipe would stall ffmpeg
        said = reader.submit(log.read)
        try:
            yield write
            frames.close()
        except BrokenPipeError:
            cut_short = True
        finally:
            with contextlib.suppress(OSError):
                frames.close()
            encoder.wait()
    words = said.result().decode(errors="replace")
    errors = re.findall(r"\[(?:error|fatal)\] (.*)", words)  # some versions still exit with 0
    if errors or encoder.returncode or cut_short:
        causes = errors or words.strip().splitlines()[-1:] or [f"exit status {encoder.returncode}"]
        raise OSError(f"ffmpeg could not write the film: {causes[0].strip()}")


def _ffmpeg() -> str:
    try:
        import imageio_ffmpeg

        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except (ImportError, RuntimeError):
        raise InputError(
            "recording an .mp4 needs ffmpeg: pip install imageio-ffmpeg, or record a .gif"
        ) from None
