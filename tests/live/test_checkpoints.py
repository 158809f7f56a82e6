"""Checkpoints that one library writes and the other reads."""

import os

import tensorflow as real

import tfcompat as ours


def test_tensorflow_opens_a_checkpoint_at_each_moment_of_its_replacement(tmp_path, monkeypatch):
    prefix, seen, replace = ours.train.write_checkpoint(tmp_path / "c", {"w": [1]}), [], os.replace

    def look_after(*paths):
        replace(*paths)
        restored = real.raw_ops.RestoreV2(
            prefix=prefix, tensor_names=["w"], shape_and_slices=[""], dtypes=[real.int32]
        )
        seen.append([real.train.load_variable(prefix, "w").tolist(), restored[0].numpy().tolist()])

    monkeypatch.setattr(os, "replace", look_after)
    ours.train.write_checkpoint(prefix, {"w": [2, 3]}, overwrite=True)
    assert seen == [[[2, 3], [2, 3]]] * 3
