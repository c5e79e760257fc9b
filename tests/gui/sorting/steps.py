"""What a person does in several of these tests."""

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QLineEdit


def field(person, name):
    (found,) = [one for one in person.dialog.findChildren(QLineEdit) if one.accessibleName() == name]
    return found


def describe_account(person, scene, password):
    person.type(field(person, "Address"), scene.server.user)
    person.type(field(person, "Password"), password)
    if not field(person, "Server").isVisible():
        person.click("Server settings")
    person.type(field(person, "Server"), scene.server.host)
    person.type(field(person, "Port"), str(scene.proxy.port))
    person.type(field(person, "Certificate"), str(scene.server.certificate))


def switch_sorting_on(person):
    """And leave what is in the inbox."""
    person.menu("Mailbox", "Keep sorting")
    person.click_cell(person.dialog.folders, 0)
    person.click("Keep sorting")


def click_close_button(person):
    QApplication.sendEvent(person.window.windowHandle(), QCloseEvent())
