"""Shared by the archive's tests."""

import io
import tarfile

import zstandard


def packs(home):
    return sorted(home.rglob("*.tar.zst"))


def unpacked(pack):
    """A pack's members by name, read without any of dejavu's code."""
    data = zstandard.ZstdDecompressor().stream_reader(pack.read_bytes()).read()
    with tarfile.open(fileobj=io.BytesIO(data)) as members:
        return {member.name: members.extractfile(member).read() for member in members}


def repack(pack, members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    pack.write_bytes(zstandard.compress(data.getvalue()))


def tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def matches(cli, phrase, *flags):
    return cli("search", phrase, "--json", *flags).json["matches"]


def save(cli, *flags):
    ran = cli("archive", "save", "--json", *flags)
    assert ran.code == 0, ran.err
    return ran.json


def status(cli, *flags):
    return cli("archive", "status", "--json", *flags).json
