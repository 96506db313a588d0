"""Trains the learned front end. Stopped at any point, it goes on from there when run again.

    python tools/train_network.py ../shared build/network

It needs Debian's `apt-get` and `dpkg-deb`, 15 GB of disk and 17 GB of memory. The work folder then
holds `network.npz`, for `livemer train --network`.
"""

import argparse
import subprocess
import zipfile
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path

from livemer.audio.file import AudioFile
from livemer.audio.search import SUFFIXES, find_audio
from livemer.cli.messages import say
from livemer.cli.progress import progress
from livemer.model.storage import save_network
from livemer.training.augmentation.sounds import Sounds
from livemer.training.corpora import Clip, clips_of, read_corpora, seen_in_training, training_record
from livemer.training.network.fitting import fit_network, make_scenes
from livemer.training.network.scenes import Material, Song

HELD_OUT = "emomusic"
CORPORA = ("4q", "soundtracks", "deam-excerpts")
PACKAGES = {
    "music": ("singularity-music", "ufoai-music", "warzone2100-music", "wesnoth-1.16-music"),
    "prompts/speech": tuple(f"asterisk-core-sounds-{x}-g722" for x in ("es", "fr", "it", "ru")),
    "dialogue/speech": ("fillets-ng-data-cs",),
}
# More games, for a wider choice of styles. None credits an artist of emoMusic's.
MORE_MUSIC = {
    "colobot-common-sounds": "**/music/*.ogg",
    "drascula-music": "**/audio/*.ogg",
    "fretsonfire-songs-muldjord": "**/song.ogg",
    "fretsonfire-songs-sectoid": "**/song.ogg",
    "nexuiz-music": "**/cdtracks/*.ogg",
    "supertux-data": "**/music/*/*.ogg",
    "warmux-data": "**/music/*/*.ogg",
    "xmoto-data": "**/Musics/*.ogg",
}
LEAST_MUSIC_SECONDS = 45
# The corpora have too few places to learn noise from, so these games lend theirs.
MORE_NOISES = {
    "btanks-data": {"ambience": ["**/ambient/[cf]*", "**/ambient/swamp*"]},
    "etw-data": {"crowds": ["**/crowd/*", "**/snd/crowd*"]},
    "lincity-ng-data": {
        "crowds": [f"**/sounds/{name}*" for name in ("Market", "School", "Sports", "University")],
        "ambience": ["**/sounds/*"],
    },
    "redeclipse-data": {"ambience": ["**/ambience/*", "**/morph/[mrsw]*"]},
    "tuxfootball": {"crowds": ["**/crowd*"]},
    "ufoai-sound": {"ambience": ["**/ambience/*"]},
}
LEAST_NOISE_SECONDS = 3
TERMS = "for non-commercial use only"
TEACHER = "musicnn: Pons and Serra, ISMIR 2019"


def unpack(package: str, folder: Path) -> None:
    """Downloads and unpacks it, and installs nothing."""
    if (folder / package).exists():
        return
    (draft := folder / f".{package}").mkdir(parents=True, exist_ok=True)
    subprocess.run(["apt-get", "download", package], cwd=draft, check=True)
    for deb in draft.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", deb, draft], check=True)
        deb.unlink()
    for path in list(draft.rglob("*")):
        if path.suffix == ".pk3":
            with zipfile.ZipFile(path) as archive:
                archive.extractall(draft)
        elif path.is_file() and (not path.stat().st_size or path.name == "silence.ogg"):
            path.unlink()
    draft.rename(folder / package)


def unrated_clips(data: Path) -> list[Clip]:
    """Only their audio is used. The held-out corpus and its artists are left for testing."""
    held_out, *others = read_corpora([data / name for name in (HELD_OUT, *CORPORA)])
    clips = clips_of(others)
    return list(compress(clips, ~seen_in_training(clips, training_record(held_out.clips))))


def more_music(debian: Path) -> list[Song]:
    songs = []
    for package, pattern in MORE_MUSIC.items():
        unpack(package, debian / "more")
        songs += [*map(song_at, sorted((debian / "more" / package).glob(pattern)))]
    return [song for song in songs if song.seconds >= LEAST_MUSIC_SECONDS]


def more_noises(debian: Path, sounds: Sounds) -> Sounds:
    found: dict[Path, str] = {}
    for package, kinds in MORE_NOISES.items():
        unpack(package, debian / "noises")
        for kind, patterns in kinds.items():
            for pattern in patterns:
                for path in sorted((debian / "noises" / package).glob(pattern)):
                    if path.suffix in SUFFIXES and song_at(path).seconds >= LEAST_NOISE_SECONDS:
                        found.setdefault(path, kind)

    def joined(real: tuple[Path, ...], kind: str) -> tuple[Path, ...]:
        """The corpora's are repeated to make up half, being the most like a real venue's."""
        more = [path for path in found if found[path] == kind]
        return (*real * max(len(more) // len(real), 1), *more)

    crowds, ambience = joined(sounds.crowds, "crowds"), joined(sounds.backgrounds, "ambience")
    return replace(sounds, crowds=crowds, backgrounds=ambience)


def song_at(path: Path) -> Song:
    with AudioFile(path) as file:
        return Song(path, file.length)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder that holds data/ and teacher/")
    parser.add_argument("work", type=Path, help="for downloads, scenes and checkpoints")
    parser.add_argument("--shards", type=int, default=352, help="of 64 scenes (default: 352)")
    parser.add_argument("--steps", type=int, default=20_000, help="default: 20000")
    args = parser.parse_args()
    data, debian = args.shared / "data", args.work / "debian"
    for folder, packages in PACKAGES.items():
        for package in packages:
            unpack(package, debian / folder)

    clips = unrated_clips(data)
    paths = [*(clip.path for clip in clips), *find_audio([debian / "music"])]
    sounds = Sounds.found_in(
        rooms=[data / "rooms", data / "everyday-rooms"],
        noises=[data / "not-music", data / "places", debian / "prompts", debian / "dialogue"],
    ).part(held_out=False)
    sounds = more_noises(debian, sounds)
    songs = [*map(song_at, paths), *more_music(debian)]
    material = Material(songs, sounds, args.shared / "teacher/MSD_musicnn.npz")
    (args.work / "scenes").mkdir(exist_ok=True)
    shards = make_scenes(material, args.work / "scenes", args.shards, progress)
    checkpoint = args.work / f"checkpoint-{args.shards}-{args.steps}.pt"
    network = fit_network(shards, material, checkpoint, args.steps, say)
    provenance = {
        "terms": TERMS,
        "teacher": TEACHER,
        "teacher_licence": (args.shared / "teacher/LICENSE.md").read_text(),
        "corpora": list(CORPORA),
        "debian_packages": [*chain(*PACKAGES.values(), MORE_MUSIC, MORE_NOISES)],
        "shards": args.shards,
        "steps": args.steps,
        "heard": training_record(clips),
    }
    save_network(replace(network, provenance=provenance), args.work / "network.npz")
    say(f"wrote {args.work / 'network.npz'}")


if __name__ == "__main__":
    main()
