"""Compares dewarp with OpenCV, on files that OpenCV itself writes and on those of ROS."""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

try:
    import cv2
    import numpy as np
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(77)

SIZE = (640, 360)
CAMERA = np.array([[372.5, 0, 324.3], [0, 370.1, 176.2], [0, 0, 1]])
PLUMB_BOB = np.array([[-0.29, 0.09, 0.002, -0.001, -0.012]])
PINCUSHION = np.array([[0.16, -0.02, 0.0, 0.003, 0.0]])
RATIONAL = np.array([[0.62, -0.05, 0.001, 0.002, -0.004, 0.97, 0.08, -0.02]])
TILTED = np.hstack([RATIONAL, [[0.004, -0.001, -0.003, 0.002, 0.02, -0.03]]])
FISHEYE = np.array([[-0.04], [0.012], [-0.008], [0.002]])


def smooth(size=SIZE):
    """Waves that are short enough to show an error of a fifth of a pixel."""
    y, x = np.mgrid[:size[1], :size[0]]
    waves = [np.sin(x / a + y / 31) + np.cos(y / b - x / 43) for a, b in ((5, 7), (6, 5), (8, 6))]
    return (128 + 50 * np.dstack(waves)).round().astype(np.uint8)


def opencv(picture, distortion, camera=CAMERA, turn=np.eye(3), view=None):
    module = cv2.fisheye if distortion is FISHEYE else cv2
    maps = module.initUndistortRectifyMap(camera, distortion, turn, camera if view is None else view,
                                          picture.shape[1::-1], cv2.CV_32FC1)
    return cv2.remap(picture, *maps, cv2.INTER_LINEAR)


def resized(scale, left=0, top=0):
    x, y = (0.5 - left) * scale - 0.5, (0.5 - top) * scale - 0.5
    return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])


class Dewarp(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write_opencv(self, name, distortion):
        """As samples/cpp/tutorial_code/calib3d/camera_calibration does."""
        storage = cv2.FileStorage(str(self.folder / name), cv2.FILE_STORAGE_WRITE)
        storage.write("calibration_time", "Thu 01 Jan 2026 10:00:00")
        storage.write("image_width", SIZE[0])
        storage.write("image_height", SIZE[1])
        storage.write("square_size", 50.0)
        storage.writeComment("flags: +fix_k4 +fix_k5")
        storage.write("flags", 6144)
        storage.write("fisheye_model", int(distortion is FISHEYE))
        storage.write("camera_matrix", CAMERA)
        storage.write("distortion_coefficients", distortion)
        storage.write("image_points", np.ones((3, 54, 2), np.float32))
        storage.release()
        return self.folder / name

    def write_ros(self, model, distortion, turn, view):
        text = f"image_width: {SIZE[0]}\nimage_height: {SIZE[1]}\ndistortion_model: {model}\n"
        for key, value in (("camera_matrix", CAMERA), ("distortion_coefficients", distortion.reshape(1, -1)),
                           ("rectification_matrix", turn),
                           ("projection_matrix", np.hstack([view, [[-40], [0], [0]]]))):
            rows, columns = value.shape
            text += f"{key}:\n  rows: {rows}\n  cols: {columns}\n  data: {value.ravel().tolist()}\n"
        (self.folder / "ost.yaml").write_text(text)
        return self.folder / "ost.yaml"

    def ispd(self, picture, lens, *settings, stages="dewarp"):
        cv2.imwrite(str(self.folder / "in.ppm"), picture)
        command = [os.environ["ISPD_PROGRAM"], "process", "in.ppm", "-o", "out.ppm"]
        command += ["--stages", stages] if stages else []
        for setting in (f"dewarp.calibration={lens}", *settings):
            command += ["--set", setting]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return cv2.imread(str(self.folder / "out.ppm"))

    def assert_alike(self, ours, theirs):
        psnr = cv2.PSNR(ours, theirs)
        print(f"{psnr:.1f} dB ", end="", file=sys.stderr)
        self.assertGreater(psnr, 42)

    def test_every_model_in_opencvs_files(self):
        files = {"a.yml": PLUMB_BOB, "b.yaml": PINCUSHION, "c.json": RATIONAL, "d.yml": TILTED,
                 "e.xml" if os.environ.get("ISPD_XML") != "0" else "e.yml": FISHEYE}
        for name, distortion in files.items():
            with self.subTest(name):
                lens = self.write_opencv(name, distortion)
                self.assert_alike(self.ispd(smooth(), lens), opencv(smooth(), distortion))

    def test_a_ros_files_view_is_its_projection_and_rectification(self):
        turn = cv2.Rodrigues(np.array([0.02, -0.03, 0.04]))[0]
        view = np.array([[330.0, 0, 310], [0, 345, 184], [0, 0, 1]])
        models = {"plumb_bob": PLUMB_BOB, "rational_polynomial": RATIONAL, "equidistant": FISHEYE}
        for model, distortion in models.items():
            with self.subTest(model):
                self.assert_alike(self.ispd(smooth(), self.write_ros(model, distortion, turn, view)),
                                  opencv(smooth(), distortion, turn=turn, view=view))

    def test_other_capture_sizes(self):
        lens = self.write_opencv("lens.yml", PLUMB_BOB)
        cases = [((1920, 1080), [], resized(3)), ((240, 180), [], resized(0.5, left=80)),
                 ((322, 201), ["dewarp.window=[100, 50, 322, 201]"], resized(1, 100, 50))]
        for size, settings, change in cases:
            with self.subTest(size):
                self.assert_alike(self.ispd(smooth(size), lens, *settings),
                                  opencv(smooth(size), PLUMB_BOB, change @ CAMERA))

    # These two chains have kernels of their own, which compile sooner unoptimised.
    @mock.patch.dict(os.environ, POCL_EXTRA_BUILD_FLAGS="-DQUICK_BUILD -cl-opt-disable")
    def test_behind_a_crop_a_flip_and_a_turn_in_the_default_chain(self):
        lens = self.write_opencv("lens.yml", RATIONAL)
        crop = ["crop.size=400x300", "crop.x=100", "crop.y=20"]
        expected = opencv(smooth()[20:320, 100:500], RATIONAL, resized(1, 100, 20) @ CAMERA)
        switches = ["crop.enabled=true", "tnr.enabled=false", "nlm.enabled=false"]
        self.assert_alike(self.ispd(smooth(), lens, *crop, *switches, stages=None), expected)
        self.assert_alike(self.ispd(smooth(), lens, *crop, stages="crop,flip,rotate,dewarp"),
                          np.rot90(expected[:, ::-1], -1).copy())

    def test_fill_is_the_widest_view_without_a_border(self):
        white = np.full_like(smooth(), 255)
        for distortion, tilt in (PINCUSHION, 0), (FISHEYE, 0), (PLUMB_BOB, -20):
            settings = [self.write_opencv("lens.yml", distortion), "dewarp.view=fill", f"dewarp.pitch={tilt}"]
            self.assertEqual(self.ispd(white, *settings).min(), 255)
            self.assertLess(self.ispd(white, *settings, "dewarp.zoom=0.95").min(), 64)

    def test_does_not_alias_where_it_shrinks(self):
        lens = self.write_opencv("lens.yml", FISHEYE)
        y, x = np.mgrid[:SIZE[1], :SIZE[0]]
        for phase in 2.3 * x, 2.3 * y, 1.9 * (x + y):
            stripes = np.dstack([128 + 100 * np.sin(phase)] * 3).astype(np.uint8)
            middle = np.s_[150:210, 270:370]
            self.assertLess(self.ispd(stripes, lens, "dewarp.zoom=0.35")[middle].std(), 3)
            view = np.array([[0.35, 0, 208], [0, 0.35, 117], [0, 0, 1]]) @ CAMERA
            self.assertGreater(opencv(stripes, FISHEYE, view=view)[middle].std(), 30)


if __name__ == "__main__":
    unittest.main()
