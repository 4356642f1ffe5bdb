"""One seeded run of the window, which ends its process at the first fault."""

import gc
import random
import signal
import sys
import threading
import traceback
import warnings
from pathlib import Path

from PySide6.QtCore import QEvent, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

from bamstudio.core.errors import InputError
from bamstudio.core.work import Cancelled
from bamstudio.gui.app import application
from bamstudio.gui.jobs import JobQueue
from bamstudio.gui.keyboard import finish_typing
from bamstudio.gui.window import Window
from bamstudio.project.course import further_examples, lessons
from bamstudio.project.document import Project
from tests.stress import checks, inputs, schedule
from tests.stress.monkey import Monkey
from tests.stress.processes import fail

HANG_SECONDS = 120  # for one action, with the work that follows it
CHECK_EVERY, THEME_EVERY, SIZE_EVERY = 100, 200, 600
_OFFSCREEN = "This plugin does not support"  # what Qt says for want of a real screen


def _fault(error):
    fail("".join(traceback.format_exception(error)))


def _qt_message(kind, context, message):
    if not message.startswith(_OFFSCREEN):
        fail(f"{''.join(traceback.format_stack(limit=12))}Qt warns: {message}")


def watch_for_faults():
    """The first hook is the one by which the program opens its fault dialog."""
    sys.excepthook = lambda kind, error, trace: _fault(error)
    threading.excepthook = sys.unraisablehook = lambda raised: _fault(raised.exc_value)
    qInstallMessageHandler(_qt_message)
    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", "Glyph")
    submit = JobQueue.submit

    def submit_watched(queue, job):
        def watched(progress):
            try:
                return job(progress)
            except (InputError, Cancelled):
                raise
            except Exception as error:  # the queue would drop it, if the job had been overtaken
                _fault(error)

        submit(queue, watched)

    JobQueue.submit = submit_watched


class Session:
    def __init__(self, seed, actions):
        self.count, self.actions, chance = 0, actions, random.Random(seed)
        signal.alarm(HANG_SECONDS)
        gc.disable()  # as in the program, it runs only on the window's thread
        application().setKeyboardInputInterval(0)  # or lists would search by how fast keys come
        watch_for_faults()
        schedule.follow(chance)
        inputs.offer_files(chance)
        self.window = Window(Path("home").absolute())
        self.document = self.window.document
        self.document.opened.connect(self._note_opened)
        self.monkey = Monkey(self.window, chance, self._next_action)
        QDialog.exec = QMessageBox.exec = lambda dialog: self.monkey.answer(dialog)
        self._due = {
            self._check: [CHECK_EVERY, CHECK_EVERY],
            self._switch_theme: [chance.randrange(THEME_EVERY // 2), THEME_EVERY],
            self._switch_size: [chance.randrange(SIZE_EVERY), SIZE_EVERY],
        }

    def _note_opened(self):
        self.opened = self.document.project

    def _next_action(self):
        if self.count == self.actions:
            return False
        signal.alarm(HANG_SECONDS)
        self.count += 1
        print(f"#{self.count}", end=" ")
        return True

    def _switch_theme(self):
        before = self.window.appearance.dark.isChecked()
        self.monkey.restyle("Ctrl+T")
        assert self.window.appearance.dark.isChecked() != before, "The theme did not change"

    def _switch_size(self):
        self.monkey.restyle(self.monkey.random.choice(["F5", "F6"]))

    def _check(self):
        print("check", checks.digest(self.document.project))
        checks.assert_the_picture_is_fresh(self.window)
        self.monkey.screen.paint()
        checks.assert_it_saves_and_loads(self.document.project)
        checks.assert_history_is_whole(self.document, self.opened)
        gc.collect()

    def _do_what_is_due(self):
        for chore, (due, interval) in self._due.items():
            if self.count >= due and not QApplication.activeModalWidget():
                self._due[chore][0] += interval
                chore()

    def run(self):
        path = self.monkey.random.choice([*lessons(), *further_examples()])
        print("start with", path.name)
        self.window.files.take(Project.load(path), path)
        self.window.resize(1280, 720)
        self.window.show()
        gc.freeze()
        while self.monkey.act():
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self._do_what_is_due()
        while dialog := QApplication.activeModalWidget():
            dialog.reject()
        self._do_what_is_due()
        finish_typing(self.window)  # or closing would make that edit, and rightly ask to save it
        self._check()
        self.document.history.setClean()
        assert self.window.close()
        print("closed with", checks.digest(self.document.project))
