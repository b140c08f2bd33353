"""The user's box, by mouse, touch and keyboard."""

from PIL import Image, ImageOps
from selenium.webdriver import Keys

from tests.page.browser import PHONE, ask
from tests.page.checks import check_answer, check_box


def tab_to(page, name):
    """Presses Tab until the control of that accessible name has the focus, visibly."""
    for _ in range(20):
        if page.focused().accessible_name == name:
            assert page.run("return document.activeElement.matches(':focus-visible')")
            assert page.focused().value_of_css_property("outline-style") == "solid"
            return
        page.press(Keys.TAB)
    raise AssertionError(f"Tab does not reach {name}")


def test_a_mouse_draws_adjusts_and_removes_it(page, server, bird, tmp_path):
    path = tmp_path / "larger-than-its-preview.jpg"
    ImageOps.scale(Image.open(bird), 4).save(path)
    page.choose(path)
    reply = ask(server, path)
    page.drag(page.point(reply, 1600, 1200), page.point(reply, 400, 200))
    check_box(page, server, path, [400, 200, 1200, 1000])
    page.drag(page.point(reply, 410, 190), page.point(reply, -30, 300))
    check_box(page, server, path, [0, 300, 1600, 900])

    page.mouse("Pressed", page.point(reply, 800, 800))
    page.mouse("Moved", page.point(reply, 900, 900))
    assert page.box() == [800, 800, 100, 100]
    page.press(Keys.ESCAPE)
    page.mouse("Released", page.point(reply, 900, 900))
    page.settle()
    check_box(page, server, path, [0, 300, 1600, 900])

    page.find("#toggle-box").click()
    page.settle()
    assert not page.shows("#box")
    check_answer(page, reply)


def test_a_finger_scrolls_until_a_box_is_asked_for(tab, server, bird):
    tab.open(server.http, PHONE)
    tab.choose(bird)
    reply = ask(server, bird)
    tab.find("#toggle-box").click()
    tab.settle()
    tab.swipe(tab.point(reply, 440, 320), tab.point(reply, 60, 20))
    check_box(tab, server, bird, [60, 20, 380, 300])
    assert tab.run("return scrollY") == 0

    tab.find("#toggle-box").click()
    tab.settle()
    tab.swipe(tab.point(reply, 250, 320), tab.point(reply, 250, 20))
    tab.until("scrollY > 0")
    assert not tab.shows("#box")


def test_the_keyboard_does_it_all(page, server, bird, tmp_path):
    path = tmp_path / "bird.png"
    Image.open(bird).resize((500, 400)).save(path)
    tab_to(page, "Choose a photo")
    page.run("file.onclick = (event) => { window.asked = true; event.preventDefault(); }")
    page.press(Keys.ENTER)
    assert page.run("return window.asked")
    page.choose(path)
    assert page.focused().accessible_name == "New photo"

    tab_to(page, "Draw a box")
    page.press(Keys.ENTER)
    assert page.focused().accessible_name == "Your box"
    page.press(Keys.LEFT * 3, Keys.DOWN, Keys.SHIFT, Keys.RIGHT * 2, Keys.UP)
    page.settle()
    check_box(page, server, path, [110, 105, 260, 195])

    tab_to(page, "Top")
    page.press("40", Keys.TAB, Keys.BACKSPACE, Keys.TAB)
    page.press(Keys.CONTROL, "a", Keys.NULL, "9999", Keys.ENTER)
    page.settle()
    check_box(page, server, path, [110, 40, 260, 360])

    tab_to(page, "Your box")
    page.press(Keys.DELETE)
    page.settle()
    check_answer(page, ask(server, path))
    assert page.focused().accessible_name == "Draw a box"


def test_a_new_photo_starts_without_one(page, server, birds):
    page.choose(birds[0])
    page.find("#toggle-box").click()
    page.choose(birds[1])
    assert not page.shows("#box")
    check_answer(page, ask(server, birds[1]))
