"""The course server's Flask app: the guards, and then each screen."""

from pathlib import Path

from flask import Flask, Response, send_file

from autograder.gradebook.served.accounts import LIFETIMES, Accounts
from autograder.web.server import openid, sign_in, staff, student
from autograder.web.server.cookies import StrictSessions
from autograder.web.server.guards import guard
from autograder.web.server.staff_desk import mounted_desk
from autograder.web.server.visitor import allows
from autograder.workflows.serving.counter import Counter


def create_app(counter: Counter) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["counter"] = counter
    app.secret_key = Accounts(counter.database).signing_key()
    app.session_interface = StrictSessions()
    app.config.update(
        PERMANENT_SESSION_LIFETIME=LIFETIMES["session"],
        SESSION_REFRESH_EACH_REQUEST=False,
        PROVIDE_AUTOMATIC_OPTIONS=False,
    )
    guard(app)
    app.static_folder = "static"

    @app.get("/static/<path:filename>")
    @allows("stranger")
    def static(filename: str) -> Response:
        return app.send_static_file(filename)

    @app.get("/static/desk.css")
    @allows("stranger")
    def desk_style() -> Response:
        return send_file(Path(__file__).parents[1] / "static" / "desk.css")

    app.register_blueprint(sign_in.screen)
    app.register_blueprint(openid.screen)
    app.register_blueprint(student.screen)
    app.register_blueprint(staff.screen)
    app.register_blueprint(mounted_desk())
    return app
