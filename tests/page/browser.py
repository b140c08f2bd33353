"""Drives the page in Chromium, and asks the API what the page should show."""

import base64
import io
import shutil
from urllib.parse import urlencode

from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.web import call

TIMEOUT_S = 120
DESKTOP = {"width": 1280, "height": 800, "mobile": False}
PHONE = {"width": 360, "height": 740, "mobile": True}
SIDES = ("x", "y", "width", "height")
FLAGS = (
    "--headless",
    "--no-sandbox",  # The sandbox refuses to run as root.
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def chromium():
    # Given both paths, Selenium downloads nothing.
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        raise RuntimeError("the page's tests need chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in FLAGS:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def ask(server, path, **query):
    """The API's own reply about a file."""
    query = urlencode({"extras": "mask,parts,contributions"} | query)
    return call(server, f"/v1/classify?{query}", path.read_bytes()).json()


class Page:
    """Elements are named by CSS selectors."""

    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script
        self.devtools = driver.execute_cdp_cmd

    def open(self, address, screen=DESKTOP, scheme="light"):
        self.devtools("Emulation.setDeviceMetricsOverride", screen | {"deviceScaleFactor": 1})
        self.devtools("Emulation.setTouchEmulationEnabled", {"enabled": screen["mobile"]})
        wishes = {"prefers-color-scheme": scheme, "prefers-reduced-motion": "reduce"}
        features = [{"name": name, "value": value} for name, value in wishes.items()]
        self.devtools("Emulation.setEmulatedMedia", {"features": features})
        self.driver.get(f"http://{address}/")
        self.settle()

    def until(self, expression):
        WebDriverWait(self.driver, TIMEOUT_S, 0.02).until(
            lambda _: self.run(f"return {expression}")
        )

    def settle(self):
        """Waits until nothing is in flight, and the picture is laid out."""
        self.until("workspace.ariaBusy == 'false' && picture.complete")
        self.next_frame()

    def next_frame(self):
        self.run("await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def shows(self, selector):
        return bool(self.texts(selector))

    def texts(self, selector):
        """Of the matching elements that can be seen."""
        return self.run(
            """return [...document.querySelectorAll(arguments[0])]
                   .filter((node) => node.checkVisibility({ visibilityProperty: true }))
                   .map((node) => node.textContent.trim())""",
            selector,
        )

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def focused(self):
        return self.driver.switch_to.active_element

    def press(self, *keys):
        self.focused().send_keys(*keys)

    def choose(self, path, settle=True):
        self.find("#file").send_keys(str(path))
        if settle:
            self.settle()

    def drop(self, *paths, items=()):
        data = {"items": items, "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "dragOver", "drop"):
            self.devtools("Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 99, "data": data})
        self.settle()

    def rects(self, selector):
        """In the window."""
        return self.run(
            """return [...document.querySelectorAll(arguments[0])]
                   .map((node) => node.getBoundingClientRect().toJSON())""",
            selector,
        )

    def on_screen(self, reply, box):
        """Where a box of the reply's image lies in the window, going by the picture alone."""
        (shown,) = self.rects("#picture")
        across, down = (
            shown["width"] / reply["image_width"],
            shown["height"] / reply["image_height"],
        )
        x, y, width, height = (box.get(side, 0) for side in SIDES)
        return [shown["x"] + x * across, shown["y"] + y * down, width * across, height * down]

    def point(self, reply, x, y):
        return dict(zip("xy", self.on_screen(reply, {"x": x, "y": y}), strict=False))

    def mouse(self, kind, point):
        button = {"button": "left", "clickCount": 1} if kind != "Hovered" else {}
        kind = "mouse" + kind.replace("Hovered", "Moved")
        self.devtools("Input.dispatchMouseEvent", {"type": kind} | button | point)

    def drag(self, start, end):
        for kind, point in (("Pressed", start), ("Moved", end), ("Released", end)):
            self.mouse(kind, point)
        self.settle()

    def swipe(self, start, end):
        middle = {axis: (start[axis] + end[axis]) / 2 for axis in "xy"}
        for kind, points in (("Start", [start]), ("Move", [middle]), ("Move", [end]), ("End", [])):
            self.devtools(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
            )
        self.next_frame()
        self.settle()

    def box(self):
        """The numbers in the box's fields."""
        return [int(self.find(f"[name={side}]").get_property("value")) for side in SIDES]

    def screenshot(self, selector):
        (rect,) = self.rects(selector)
        png = base64.b64decode(self.devtools("Page.captureScreenshot", {})["data"])
        edges = [round(rect[edge]) for edge in ("left", "top", "right", "bottom")]
        return Image.open(io.BytesIO(png)).convert("RGB").crop(edges)
