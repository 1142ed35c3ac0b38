import os
import signal

import pytest

from search.processes import magicenum, saved, wait_until


def test_a_count_survives_kills_and_a_second_process(cli, tmp_path):
    path = tmp_path / "saved"
    command = ("count", 5, "--unique", "--checkpoint", path, "--threads", 1)
    for reached, how in ((20_000_000, signal.SIGKILL), (60_000_000, signal.SIGTERM), (90_000_000, signal.SIGINT)):
        # With vectors, a fast machine would finish within a few saves.
        with magicenum(*command, env=os.environ | {"MAGICENUM_KERNEL": "portable"}) as process:
            wait_until(lambda reached=reached: saved(path)["count"] > reached, process)
            process.send_signal(signal.SIGSTOP)  # Or it could finish while the second one starts.
            assert cli(*command) == (2, "", f"magicenum: The checkpoint '{path}' is in use by another process.\n")
            process.send_signal(how)
            process.send_signal(signal.SIGCONT)
            out, err = process.communicate()
        assert out == "" and not saved(path)["complete"]
        if how != signal.SIGKILL:
            assert process.returncode == 130 and "is saved in" in err
    assert cli(*command).out == "275305224\n"


@pytest.mark.parametrize(("name", "options"), [("squares.npy", ("--dtype", "int16")), ("squares.txt", ())])
def test_a_killed_stream_ends_in_the_file_of_a_plain_one(cli, tmp_path, name, options):
    path, plain = tmp_path / "saved", tmp_path / f"plain-{name}"
    problem = ("stream", 5, "--unique", "--limit", 2_000_000, *options)
    command = (*problem, "-o", tmp_path / name, "--checkpoint", path)
    for _ in range(2):
        before = saved(path)["written"]["squares"]
        with magicenum(*command) as process:
            wait_until(lambda before=before: saved(path)["written"]["squares"] > before, process)
    assert cli(*command) == cli(*problem, "-o", plain) == (0, "", "")
    assert (tmp_path / name).read_bytes() == plain.read_bytes()
    assert not list(tmp_path.glob("*.partial"))
