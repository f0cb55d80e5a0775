"""Ctrl-C while machine code runs."""

import subprocess
import sys

# A new instance of Kharon asks Python thousands of questions, between runs of machine code.
INTERRUPTED = """
import _thread, signal, threading, time, tiltyard
from tiltyard.compiler.batches import play
from tiltyard.compiler.instance import Instance

signal.signal(signal.SIGINT, signal.default_int_handler)
game = tiltyard.load("kharon").game
for _ in range(8):
    instance = Instance(game, [None, None], None)
    try:
        threading.Timer(0.03, _thread.interrupt_main).start()
        play(instance, game.first_state, range(6), range(600), 1000, 10_000)
        time.sleep(2)
    except KeyboardInterrupt:
        print("stopped")
"""


def test_an_interrupt_is_never_lost_on_the_way_into_a_question():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["stopped"] * 8, "")
