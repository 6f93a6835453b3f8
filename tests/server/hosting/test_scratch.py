import os

from arena.server.hosting.scratch import remove_unfinished_files, scratch_folder


def test_a_folder_that_a_power_cut_left_is_removed_and_one_in_use_is_not(tmp_path):
    left, unrelated = tmp_path / "arena-scratch-left", tmp_path / "arena-data"
    with scratch_folder(str(tmp_path)) as in_use:
        for folder in (left, unrelated, in_use):
            (folder / "bot").mkdir(parents=True)
            os.utime(folder, (0, 0))
        with scratch_folder(str(tmp_path)) as new:
            assert set(tmp_path.iterdir()) == {unrelated, in_use, new}
    assert list(tmp_path.iterdir()) == [unrelated]


def test_only_old_unfinished_files_leave_the_data_folder(tmp_path):
    (tmp_path / "archive/cup").mkdir(parents=True)
    kept = {"receipt.json", "admin.token", "archive/main-1-9.games"}
    archived = {"archive/.main-1-9.games.7", "archive/cup/.10-0.games.7"}
    for name in {".receipt.json.7", ".admin.token.7"} | archived | kept:
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0))
    (tmp_path / ".receipt.json.8").touch()
    remove_unfinished_files(tmp_path)
    left = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert left == kept | {".receipt.json.8"}
