"""The Flask application for practice: learners' sessions, error pages and the templates' helpers."""

import secrets
import threading
from collections import OrderedDict

from flask import Flask, Response, abort, g, render_template, request
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

from lstm_sym import limits
from lstm_sym.document.messages import languages, messages
from lstm_sym.pages.labels import points_number
from lstm_sym.practice.learner import Learner
from lstm_sym.render import prose
from lstm_sym.render.templating import BUILT_IN, TEMPLATES
from lstm_sym.web.views import views

_COOKIE = "lstm-quiz-learner"
_MAX_LEARNERS = 100
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    # Back must fetch the page again, so that it shows the work as it now stands.
    "Cache-Control": "no-store",
}


def create_app(lang: str = "en") -> Flask:
    """Build the practice site, with `lang` as a new learner's language.

    Learners are kept in memory and known by a cookie. Requests are served one at a time, since they share that state.
    """
    messages(lang)  # refuses an unknown language now, not at the first request
    app = Flask(__name__, template_folder=TEMPLATES / "web")
    # Another site's name that resolves to this machine must not reach the pages.
    app.config |= {"MAX_CONTENT_LENGTH": limits.REQUEST_BYTES, "TRUSTED_HOSTS": ["127.0.0.1", "localhost"]}
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.register_blueprint(views)
    learners: OrderedDict[str, Learner] = OrderedDict()  # by cookie, the least recently seen first
    request_lock = threading.Lock()

    @app.before_request
    def identify_learner() -> None:
        """Refuse a form sent from another site, take the lock, and find or create the cookie's learner."""
        if request.method == "POST":
            if request.origin not in (None, request.host_url.rstrip("/")):
                abort(403)
            request.form  # noqa: B018  (a slow upload is read before the lock is taken)
        g.holds_lock = request_lock.acquire()
        g.token = request.cookies.get(_COOKIE, "")
        if g.token not in learners:
            g.token = secrets.token_urlsafe(16)
        g.learner = learners.get(g.token) or Learner(lang)
        if request.values.get("lang") in languages():
            g.learner.lang = request.values["lang"]
        g.say = messages(g.learner.lang)

    @app.after_request
    def remember_learner(response: Response) -> Response:
        """Keep a learner who was served a page, dropping the least recent if need be, and set the headers."""
        if "learner" in g and response.mimetype == "text/html" and response.status_code < 400:
            learners[g.token] = g.learner
            learners.move_to_end(g.token)
            if len(learners) > _MAX_LEARNERS:
                learners.popitem(last=False)
            response.set_cookie(_COOKIE, g.token, httponly=True, samesite="Lax")
        response.headers.update(_HEADERS)
        return response

    @app.teardown_request
    def release_lock(error: BaseException | None) -> None:
        if g.pop("holds_lock", False):
            request_lock.release_lock()

    @app.errorhandler(HTTPException)
    def error_page(error: HTTPException) -> tuple[str, int]:
        code = error.code if error.code in (403, 404, 413, 500) else 400
        return render_template("refusal.html", reason=f"practice.refusal.{code}"), error.code or 400

    @app.context_processor
    def template_helpers() -> dict[str, object]:
        """What every template can use: `say` gives a message as HTML, and `words` as plain text."""
        say = g.get("say") or messages(lang)
        return {
            "say": lambda key, **values: Markup(prose.HTML(say(key, **values))),
            "words": lambda key, **values: prose.TEXT(say(key, **values)),
            "topic_title": lambda name: prose.TEXT(say.topic(name)),
            "lang": say.lang,
            "languages": {each: messages(each)("language") for each in languages()},
        }

    app.jinja_env.filters |= {
        "prose": lambda text: Markup(prose.HTML(text)),
        "bare": prose.TEXT,
        "blocks": lambda blocks: Markup(BUILT_IN.fill("html", "fragment.j2", blocks=blocks)),
        "points": points_number,
    }
    return app
