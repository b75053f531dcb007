"""The forms in which phones, browsers and messengers deliver one and the same capture."""

import io
import struct
from fractions import Fraction
from functools import partial

import av
import numpy as np
import pillow_heif
import pypdfium2 as pdfium
from PIL import Image, ImageCms

SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# The inverse of what each EXIF orientation asks a viewer to do.
STORED_AS = {
    1: lambda pixels: pixels,
    2: np.fliplr,
    3: partial(np.rot90, k=2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: partial(np.rot90, k=1),
    7: lambda pixels: pixels[::-1, ::-1].swapaxes(0, 1),
    8: partial(np.rot90, k=3),
}
SRGB_TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
SRGB_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])


def linear(pixels):
    signal = np.arange(256) / 255
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)[pixels]


def in_display_p3(pixels):
    light = linear(pixels) @ SRGB_TO_P3.T
    return np.uint8(
        255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055) + 0.5
    )


def display_p3_profile(tags=(b"rXYZ", b"gXYZ", b"bXYZ")):
    """The sRGB profile with Display P3's primaries in the place of its own."""
    profile = bytearray(SRGB_PROFILE)
    primaries = (0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407)
    for tag, xyz in zip(tags, primaries, strict=True):
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in xyz))
    return bytes(profile)


def encoded(picture, format="JPEG", **options):
    buffer = io.BytesIO()
    picture = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    picture.save(buffer, format, **{"quality": 95} | options)
    return buffer.getvalue()


def orientation_tag(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif.tobytes()


def oriented(pixels, orientation, format="JPEG", **options):
    return encoded(STORED_AS[orientation](pixels), format, exif=orientation_tag(orientation), **options)


def with_broken_gps(pixels):
    def directory(*entries):
        return (
            struct.pack(">H", len(entries)) + b"".join(struct.pack(">HHII", *e) for e in entries) + bytes(4)
        )

    top = directory((0x0112, 3, 1, 6 << 16), (0x8769, 4, 1, 60_000), (0x8825, 4, 1, 50))
    latitude_of_zeros = directory((2, 5, 3, 68)) + bytes(24)
    return encoded(STORED_AS[6](pixels), exif=b"Exif\0\0MM\0*\0\0\0\x08" + top + latitude_of_zeros)


def heic(pixels, **options):
    buffer = io.BytesIO()
    picture = pillow_heif.from_pillow(Image.fromarray(pixels))
    picture.save(buffer, quality=60, enc_params={"preset": "ultrafast"}, **options)
    return buffer.getvalue()


def sixteen_bit_png(pixels):
    encoder = av.CodecContext.create("png", "w")
    encoder.height, encoder.width, encoder.pix_fmt = *pixels.shape[:2], "rgb48be"
    encoder.options = {"compression_level": "1"}
    return bytes(encoder.encode(av.VideoFrame.from_ndarray(pixels.astype(np.uint16) * 257, "rgb48be"))[0])


def pdf(*pages, margin=0):
    """Each picture at 200 dpi, as a JPEG, on a page of its own."""
    document, buffer = pdfium.PdfDocument.new(), io.BytesIO()
    for pixels in pages:
        width, height = pixels.shape[1] * 0.36, pixels.shape[0] * 0.36
        page, picture = (
            document.new_page(width + 2 * margin, height + 2 * margin),
            pdfium.PdfImage.new(document),
        )
        picture.load_jpeg(io.BytesIO(encoded(pixels)), inline=True)
        picture.set_matrix(pdfium.PdfMatrix().scale(width, height).translate(margin, margin))
        page.insert_obj(picture)
        page.gen_content()
    document.save(buffer)
    return buffer.getvalue()


def encrypted_pdf(pixels):
    keys = b"/O <" + b"ab" * 32 + b"> /U <" + b"cd" * 32 + b">"
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 " + keys + b" >> /Root"
    before, _, after = pdf(pixels).rpartition(b"/Root")
    return before + lock + after


STILLS = {
    **{f"orientation {n}": partial(oriented, orientation=n) for n in STORED_AS},
    "broken GPS values": with_broken_gps,
    "EXIF that is garbage": partial(encoded, exif=b"Exif\0\0" + bytes(range(64))),
    "progressive JPEG": partial(encoded, progressive=True),
    "MPO": lambda pixels: encoded(pixels, "MPO", save_all=True, append_images=[Image.fromarray(~pixels)]),
    "motion photo": lambda pixels: encoded(pixels) + video([~pixels[:64, :64]] * 3),
    "HEIC": heic,
    "HEIC, rotated": lambda pixels: heic(STORED_AS[6](pixels), exif=orientation_tag(6)),
    "HEIC in Display P3": lambda pixels: heic(
        in_display_p3(pixels),
        save_nclx_profile=True,
        color_primaries=12,
        transfer_characteristics=13,
        matrix_coefficients=6,
        full_range_flag=1,
    ),
    "AVIF, rotated": partial(oriented, orientation=6, format="AVIF", speed=10, max_threads=1),
    "WebP, rotated": partial(oriented, orientation=8, format="WEBP", method=0),
    "TIFF": lambda pixels: encoded(pixels, "TIFF", compression="jpeg"),
    "TIFF, rotated": partial(oriented, orientation=6, format="TIFF", compression="jpeg"),
    "Display P3": lambda pixels: encoded(in_display_p3(pixels), icc_profile=display_p3_profile()),
    "an uncommon profile": lambda pixels: encoded(
        in_display_p3(pixels)[..., ::-1], icc_profile=display_p3_profile((b"bXYZ", b"gXYZ", b"rXYZ"))
    ),
    "sRGB profile": partial(encoded, icc_profile=SRGB_PROFILE),
    "corrupt profile": partial(encoded, icc_profile=SRGB_PROFILE[:200]),
    "CMYK": lambda pixels: encoded(Image.fromarray(pixels).convert("CMYK")),
    "CMYK with an RGB profile": lambda pixels: encoded(
        Image.fromarray(pixels).convert("CMYK"), icc_profile=SRGB_PROFILE
    ),
    "PNG with alpha": lambda pixels: encoded(
        Image.fromarray(pixels).convert("RGBA"), "PNG", compress_level=1
    ),
    "PNG with a palette": lambda pixels: encoded(Image.fromarray(pixels).quantize(), "PNG", compress_level=1),
    "PNG of 16 bits": sixteen_bit_png,
    "PDF": pdf,
}


def _planes(pixels, transfer, full_range, matrix):
    """Y'CbCr from the standards' formulas, so that FFmpeg is not tested against itself."""
    signal = pixels / np.float32(255)
    if transfer == "pq":
        power = (linear(pixels) @ SRGB_TO_BT2020.T * 203 / 10000) ** (2610 / 16384)
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    elif transfer == "hlg":
        light = linear(pixels) @ SRGB_TO_BT2020.T * 0.265
        upper = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-6)) + 0.55991073
        signal = np.where(light <= 1 / 12, np.sqrt(3 * light), upper)
    red, blue = {601: (0.299, 0.114), 709: (0.2126, 0.0722), 2020: (0.2627, 0.0593)}[matrix]
    luma = signal @ np.float32([red, 1 - red - blue, blue])
    chroma = (signal[..., 2] - luma) / (2 - 2 * blue), (signal[..., 0] - luma) / (2 - 2 * red)
    halved = [(c[::2, ::2] + c[1::2, ::2] + c[::2, 1::2] + c[1::2, 1::2]) / 4 for c in chroma]
    levels = [255 * luma if full_range else 16 + 219 * luma]
    levels += [128 + (255 if full_range else 224) * plane for plane in halved]
    return [
        np.round(level * 4).astype("<u2") if transfer else np.round(level).astype("u1") for level in levels
    ]


ENCODERS = {
    "libx264": {"preset": "superfast", "crf": "16"},
    "libx265": {
        "preset": "ultrafast",
        "crf": "14",
        "x265-params": "log-level=none:pools=none:frame-threads=1",
    },
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "qmax": "8", "b": "20M"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "qmax": "12", "b": "20M"},
    "mjpeg": {"qmax": "3"},
}


class _Unseekable(io.BytesIO):
    """A browser streams its recording, and so never goes back to write a duration."""

    def seekable(self):
        return False


def video(
    frames,
    times=None,
    *,
    format="mp4",
    codec="libx264",
    rotation=0,
    transfer=None,
    full_range=False,
    matrix=709,
    streamed=False,
    audio_first=False,
    encoder=None,
    muxer=None,
):
    """At 5 frames a second, unless `times` are given."""
    times = np.arange(len(frames)) / 5 if times is None else times
    matrix = 2020 if transfer else matrix
    buffer = _Unseekable() if streamed else io.BytesIO()
    with av.open(buffer, "w", format, muxer) as container:
        sound = container.add_stream("aac", 16000, layout="mono") if audio_first else None
        # A rate that has nothing to do with the timestamps, as browsers declare.
        stream = container.add_stream(codec, 30, ENCODERS[codec] | (encoder or {}))
        stream.set_display_rotation(rotation)
        context = stream.cctx
        context.height, context.width = np.rot90(frames[0], -rotation // 90).shape[:2]
        context.pix_fmt = "yuv420p10le" if transfer else "yuv420p"
        context.time_base, context.thread_count = Fraction(1, 6000), 1
        context.colorspace, context.color_range = {601: 6, 709: 1, 2020: 9}[matrix], 1 + full_range
        if transfer:
            context.color_primaries, context.color_trc = 9, {"pq": 16, "hlg": 18}[transfer]
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 16000), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 16000, 0
            container.mux(sound.encode(silence) + sound.encode())
        for pixels, time in zip(frames, times, strict=True):
            planes = _planes(np.rot90(pixels, -rotation // 90), transfer, full_range, matrix)
            frame = av.VideoFrame(context.width, context.height, context.pix_fmt)
            for plane, levels in zip(frame.planes, planes, strict=True):
                np.frombuffer(plane, levels.dtype).reshape(plane.height, -1)[:, : plane.width] = levels
            frame.pts, frame.time_base = round(time * 6000), context.time_base
            frame.colorspace, frame.color_range = context.colorspace, context.color_range
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return buffer.getvalue()


def with_resolution_change(frames, scale=0.75):
    """A browser lowers the resolution halfway, when the machine is busy."""
    half, buffer = len(frames) // 2, _Unseekable()
    size = [2 * round(side * scale / 2) for side in frames[0].shape[1::-1]]
    parts = frames[:half], [np.asarray(Image.fromarray(pixels).resize(size)) for pixels in frames[half:]]
    with av.open(buffer, "w", "webm") as joined:
        for start, part in zip((0, half), parts, strict=True):
            times = (start + np.arange(len(part))) / 5
            with av.open(io.BytesIO(video(part, times, format="webm", codec="libvpx", matrix=601))) as source:
                stream = joined.streams[0] if start else joined.add_stream_from_template(source.streams[0])
                for packet in source.demux():
                    if packet.size:
                        packet.stream = stream
                        joined.mux(packet)
    return buffer.getvalue()


def index_first(frames, folder):
    """An MP4 that still opens when its end is lost."""
    path = folder / "index-first.mp4"
    with (
        av.open(io.BytesIO(video(frames))) as source,
        av.open(path, "w", options={"movflags": "faststart"}) as out,
    ):
        stream = out.add_stream_from_template(source.streams[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                out.mux(packet)
    return path.read_bytes()


CLIPS = {
    "H.264 in MP4": video,
    "turned 90": partial(video, rotation=90),
    "turned 180, MOV": partial(video, rotation=180, format="mov"),
    "turned 270, HEVC in MOV": partial(video, rotation=270, format="mov", codec="libx265"),
    "HLG": partial(video, transfer="hlg", codec="libx265", format="mov", rotation=270),
    "PQ": partial(video, transfer="pq", codec="libx265"),
    "BT.601": partial(video, matrix=601),
    "BT.601, full range": partial(video, matrix=601, full_range=True),
    "BT.709, full range": partial(video, full_range=True),
    "browser VP8": partial(video, format="webm", codec="libvpx", matrix=601, streamed=True),
    "browser VP8 in BT.709": partial(video, format="webm", codec="libvpx", streamed=True),
    "browser VP8 in full range": partial(
        video, format="webm", codec="libvpx", full_range=True, streamed=True
    ),
    "browser VP9": partial(video, format="webm", codec="libvpx-vp9", streamed=True),
    "fragmented MP4": partial(video, streamed=True, muxer={"movflags": "frag_keyframe+empty_moov"}),
    "audio first": partial(video, audio_first=True),
    "variable rate": lambda frames: video(
        frames, [at / 5 + 0.06 * (at % 3 == 1) for at in range(len(frames))]
    ),
}


def _half(content):
    return content[: len(content) // 2]


UNREADABLE = {
    "empty": (lambda pixels: b"", "empty"),
    "text": (lambda pixels: b"not a picture\n" * 40, "no photo, video or PDF"),
    "truncated JPEG": (lambda pixels: _half(encoded(pixels)), "truncated"),
    "truncated progressive JPEG": (lambda pixels: _half(encoded(pixels, progressive=True)), "truncated"),
    "JPEG cut within its header": (lambda pixels: encoded(pixels)[:100], "truncated"),
    "truncated PNG": (lambda pixels: _half(encoded(pixels, "PNG", compress_level=1)), "truncated"),
    "truncated WebP": (lambda pixels: _half(encoded(pixels, "WEBP", method=0)), "truncated"),
    "truncated HEIC": (lambda pixels: _half(heic(pixels)), "truncated"),
    "truncated AVIF": (lambda pixels: _half(STILLS["AVIF, rotated"](pixels)), "truncated"),
    "truncated PDF": (lambda pixels: _half(pdf(pixels)), "incomplete"),
    "encrypted PDF": (encrypted_pdf, "encrypted"),
    "MP4 without its index": (lambda pixels: video([pixels] * 2).partition(b"moov")[0], "without its index"),
    "playlist": (
        lambda pixels: b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp4\n",
        "no photo, video",
    ),
}
