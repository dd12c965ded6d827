"""The lab itself, so that a fault in it is not taken for one in ispd."""

import unittest

import lab


class Lab(unittest.TestCase):
    def test_vivid_passes_frames_unchanged(self):
        frames = lab.bayer_frames(2)
        for multiplanar in False, True:
            with self.subTest(multiplanar=multiplanar), lab.Vivid(multiplanar) as vivid:
                vivid.feed(frames)
                with lab.Reader(vivid.camera, len(frames) // 2) as reader:
                    for frame in lab.split_frames(frames, 2):
                        reader.wait_for([frame])
