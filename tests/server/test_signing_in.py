"""Links, the university's sign-in, and the guards, on a server whose rules these tests edit."""

import html
import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from joserfc.jwk import RSAKey
from playwright.sync_api import expect

from autograder.gradebook.schema import Person
from autograder.gradebook.served.accounts import Accounts, Enrolment
from autograder.gradebook.served.database import ServerDatabase
from tests.sandbox.test_worker import eventually
from tests.support.command import ROOT, ltgrade
from tests.support.openid_provider import CLIENT, SECRET, Provider
from tests.support.served import Client, ServedTerm, links_in


@pytest.fixture(scope="module")
def provider():
    with Provider().running() as running:
        yield running


@pytest.fixture(scope="module")
def door(tmp_path_factory, course, provider):
    openid = f'[openid]\nissuer = "{provider.issuer}"\nclient_id = "{CLIENT}"\n'
    environment = os.environ | {"LTGRADE_OPENID_SECRET": SECRET, "no_proxy": "localhost"}
    with ServedTerm(tmp_path_factory.mktemp("door"), course, openid).running(env=environment) as served:
        yield served


@contextmanager
def edited(path, old, new):
    before = path.read_text()
    assert old in before
    path.write_text(before.replace(old, new, 1))
    try:
        yield
    finally:
        path.write_text(before)


def name_of(client):
    found = re.search(r'<span class="soft">([^<]*)</span> <button', client.get("/").text)
    return found and html.unescape(found[1])


def test_opening_a_link_does_nothing_and_no_secret_is_kept(door):
    who, scanner = door.unused_student(), door.client()
    for _ in range(2):
        assert scanner.get(door.link(who)).headers["Referrer-Policy"] == "strict-origin"
    assert name_of(scanner) is None
    assert door.client().post(door.link(who)).status_code == 400
    assert scanner.get(door.link(who)[:-1]).status_code == 403

    client = door.client(who)
    assert name_of(client) == f"Student {who[1:]}"
    for cookie in client.cookies:
        assert cookie.get_nonstandard_attr("SameSite") == "Strict" and cookie.has_nonstandard_attr("HttpOnly")
    (session,) = (cookie.value for cookie in client.cookies if "session" in cookie.name)
    kept = b"".join(path.read_bytes() for path in door.folder.rglob("server*") if path.is_file())
    assert door.link(who)[-40:].encode() not in kept and session.encode() not in kept
    assert SECRET.encode() not in Path(f"/proc/{door.process.pid}/environ").read_bytes()

    copy = door.client()
    copy.cookies.update(client.cookies)
    assert client.post("/sign-out", headers={"Origin": "https://other.example"}).status_code == 403
    client.post("/sign-out")
    assert name_of(copy) is None


def test_inviting_again_breaks_no_link_and_reissuing_ends_everything(door, tmp_path):
    out, (lost, gone) = tmp_path / "links.csv", (door.student(), door.student())
    with ServerDatabase.open(door.folder) as database:
        accounts = Accounts(database)
        token = accounts.issue("token", accounts.holder("link", door.link(lost.name)[-40:]))
        ltgrade(
            "invite",
            door.folder,
            "--out",
            out,
            "--reissue",
            lost.name,
            "--revoke",
            gone.name,
            "--staff",
            "=Kim <kim@example.edu>",
        )
        assert accounts.holder("token", token) is None
    for client in (lost, gone):
        assert name_of(client) is None and client.get(door.link(client.name)).status_code == 403

    with edited(door.folder / "class.csv", "Email\n", "Email\nZoë <b>,zoe,zoe@example.edu\n"):
        assert "1 new link " in ltgrade("invite", door.folder, "--out", out).stdout
        links = links_in(out)
        assert list(links) == ["'=Kim", lost.name, "zoe"] and out.stat().st_mode & 0o077 == 0
        names = [name_of(door.client().sign_in(link)) for link in links.values()]
        assert names == ["=Kim", f"Student {lost.name[1:]}", "Zoë <b>"]
        zoe = door.client().sign_in(links["zoe"])
        assert name_of(door.student())
    assert name_of(zoe) is None and zoe.get(urlsplit(links["zoe"]).path).status_code == 403

    refusal = ltgrade(
        "invite", door.folder, "--out", door.folder / "class.csv", "--reissue", "Sam", check=False
    )
    assert "something other than links" in refusal.stderr
    assert name_of(door.client("Sam")) == "Sam"


JO = Person("Jo Doe", student_id="7", login="jdoe", email="jo@example.edu")


@pytest.mark.parametrize(
    ("was", "now", "is_same"),
    [
        (JO, Person("Jo Ray", student_id="007", login="jray"), True),
        (JO, Person("Jo Doe", student_id="8", login="jdoe", email=JO.email), False),
        (JO, Person("Jo Doe", login="JDoe"), True),
        (Person("Jo Doe", login="jdoe"), Person("Jo Doe", login="jdoe2"), False),
        (Person("Jo Doe", email="jo@one.example"), Person("Jo Doe", email="jo@two.example"), False),
        (Person("Jo Doe"), JO, True),
        (Person("Jo Ray", login="jray", email=JO.email), JO, True),
    ],
)
def test_a_link_follows_its_student_and_never_a_namesake(was, now, is_same):
    assert Enrolment([Person("Al Ray", login="aray"), now]).now(was) == (now if is_same else None)


def at_university(door, provider, **claims):
    provider.claims, client = claims, door.client()
    back = html.unescape(re.search('href="(.*?)"', client.get("/sign-in/openid?to=//other.example").text)[1])
    assert door.client().get(back).status_code == 401  # It was not this browser that set out.
    assert client.get(back, allow_redirects=False).headers.get("Location", "/") == "/"
    return name_of(client)


def test_the_university_lets_in_only_whom_it_vouches_for(door, provider, monkeypatch):
    right = {"email": "S60@example.edu", "email_verified": True}
    assert at_university(door, provider, **right) == "Student 60"
    assert at_university(door, provider, **right | {"email": "sam@example.edu"}) == "Sam"
    for wrong in [
        {"email_verified": False},
        {"email": "s60@other.example"},
        {"email": "\N{LATIN SMALL LETTER LONG S}60@example.edu"},
        {"email": "s60"},
        {"aud": "another-client"},
        {"iss": "https://other.example"},
        {"nonce": "old"},
        {"exp": 1},
    ]:
        assert at_university(door, provider, **right | wrong) is None, wrong
    with monkeypatch.context() as patch:
        patch.setattr(provider, "signer", RSAKey.generate_key(2048))
        assert at_university(door, provider, **right) is None

    term = door.folder / "term.toml"
    assert at_university(door, provider, email=right["email"]) is None
    with edited(term, "[openid]", "[openid]\ntrust_email = true"):
        assert at_university(door, provider, email=right["email"]) == "Student 60"
    with edited(term, "[openid]", '[openid]\nclaim = "netid"'):
        monkeypatch.setattr(provider, "userinfo", {"netid": "s59"})
        assert at_university(door, provider) == "Student 59"
        assert at_university(door, provider, sub="2") is None
    with ServerDatabase.open(door.folder) as database:
        revoked = next(each for each in Accounts(database).all() if each.person.login == "s60")
        Accounts(database).save(replace(revoked, is_revoked=True))
    assert at_university(door, provider, **right) is None


def test_strict_cookies_survive_a_link_from_mail_and_the_way_back_from_the_university(
    door, provider, browser
):
    provider.claims = {"email": "s58@example.edu", "email_verified": True}
    with browser.new_context() as context:
        page = context.new_page()

        def follow_from_elsewhere(address):
            page.goto(f"{provider.issuer}/keys")
            page.set_content(f'<a href="{address}">Open</a>')
            page.get_by_role("link").click()

        follow_from_elsewhere(f"{door.address}/assignments")
        page.get_by_role("link", name="Sign in with").click()
        page.get_by_role("link", name="Allow").click()
        expect(page.locator("nav")).to_contain_text("Student 58")
        follow_from_elsewhere(f"{door.address}/assignments")
        expect(page.locator("nav")).to_contain_text("Student 58")
        follow_from_elsewhere(door.link("Ida"))
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("nav")).to_contain_text("Ida")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("slip_days = 2", "slip_dyas = 2", "Did you mean slip_days?"),
        ('bundle = "small.zip"', 'bundle = "small.zip"\nexcused = ["nobody"]', "nobody"),
    ],
)
def test_a_slip_in_the_rules_leaves_the_last_sound_ones(door, old, new, said):
    student, instructor = door.student(), door.client("Ida")
    with edited(door.folder / "term.toml", old, new):
        seen = student.get("/")
        assert seen.ok and said not in seen.text
        assert said in instructor.get("/").text
    assert said not in instructor.get("/").text


def test_a_slip_is_mended_by_supplying_the_missing_file(door):
    instructor = door.client("Ida")
    with edited(door.folder / "term.toml", '"class.csv"', '"new.csv"'):
        assert "new.csv" in instructor.get("/").text
        shutil.copy(door.folder / "class.csv", door.folder / "new.csv")
        assert "new.csv" not in instructor.get("/").text


def test_one_students_flood_stops_only_that_student(door):
    flooder, other = door.student(), door.student()
    statuses = [flooder.post("/sign-out", {"csrf_token": "old"}).status_code for _ in range(31)]
    assert statuses == [400] * 30 + [429]
    assert flooder.get("/").ok and other.post("/sign-out").ok
    assert door.client("Sam").post("/sign-out", {"filler": "x" * 2**20}).status_code == 413


def test_only_the_terms_name_is_answered_and_only_through_the_proxy(door):
    def status(source="127.0.0.1", **headers):
        with socket.create_connection(("127.0.0.1", urlsplit(door.address).port), 20, (source, 0)) as link:
            lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
            link.sendall(f"GET / HTTP/1.1\r\n{lines}\r\n".encode())
            return int(link.recv(100).split()[1])

    with edited(door.folder / "term.toml", "title", 'url = "https://lt.example.edu"\ntitle'):
        assert status(Host="lt.example.edu", X_Forwarded_Proto="https") == 200
        assert status(Host="lt.example.edu") == 400
        assert status(Host="other.example", X_Forwarded_Proto="https") == 400
        assert status("127.0.0.2", Host="lt.example.edu", X_Forwarded_Proto="https") == 400
        assert status("127.0.0.2", Host="localhost", X_Forwarded_For="127.0.0.1") == 400


def test_the_manuals_nginx_recipe(door, tmp_path):
    if not (nginx := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no nginx.")
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    certify += " -addext subjectAltName=IP:127.0.0.2 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.2", 0)) as free:
        place = f"127.0.0.2:{free.getsockname()[1]}"
    recipe = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/server.md").read_text(), re.DOTALL)[1]
    recipe = recipe.replace("443", place).replace("http://127.0.0.1:8000", door.address)
    recipe = recipe.replace("/etc/letsencrypt/live/lt.example.edu", str(tmp_path))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    own = "access_log access.log;" + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    alone = "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}"
    (tmp_path / "nginx.conf").write_text(f"{alone} http {{ {own} {recipe} }}")
    who, client = door.unused_student(), Client(f"https://{place}")
    client.verify = str(tmp_path / "fullchain.pem")
    with (
        edited(door.folder / "term.toml", "title", f'url = "{client.address}"\ntitle'),
        subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]) as proxy,
    ):
        try:
            eventually((tmp_path / "nginx.pid").exists)
            assert name_of(client.sign_in(door.link(who))) == f"Student {who[1:]}"
            assert all(cookie.secure and cookie.name.startswith("__Host-") for cookie in client.cookies)
            assert "Strict-Transport-Security" in client.get("/").headers
            files = {"files": ("small.ipynb", door.course.notebook() + b" " * 2_000_000)}
            assert client.post("/assignments/small", files=files, headers={"Origin": client.address}).ok
        finally:
            proxy.terminate()
    logged = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert "/assignments" in logged and door.link(who)[-40:] not in logged


@pytest.mark.parametrize(
    ("url", "options", "said"),
    [
        ("", ["--host", "192.0.2.1"], "needs TLS in front of it"),
        ("http://lt.example.edu", [], "unencrypted"),
    ],
)
def test_an_unsafe_address_is_refused(tmp_path, url, options, said):
    (tmp_path / "class.csv").write_text("Name\nJo\n")
    (tmp_path / "term.toml").write_text(f'url = "{url}"\nroster = "class.csv"\n[assignments.hw]\n')
    assert said in ltgrade("serve", tmp_path, "--port", 0, *options, check=False, timeout=60).stderr


def test_grades_that_the_term_does_not_list_are_pointed_out(tmp_path):
    (tmp_path / "class.csv").write_text("Name\nJo\n")
    (tmp_path / "term.toml").write_text('roster = "class.csv"\n[assignments.hw03_hoeffding]\n')
    (tmp_path / "hw03").mkdir()
    (tmp_path / "hw03/gradebook.sqlite").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:  # So that the command ends by itself.
        done = ltgrade("serve", tmp_path, "--port", taken.getsockname()[1], check=False, timeout=60)
    assert "hw03 has grades and is not served" in done.stderr


def test_sigterm_lets_an_upload_finish(door):
    """Last, since it stops the server."""
    client = door.student()
    client.get("/")
    files, data = {"files": ("small.ipynb", door.course.notebook())}, {"csrf_token": client.csrf}
    request = client.prepare_request(
        requests.Request("POST", f"{door.address}/assignments/small", files=files, data=data)
    )
    whole = request.body

    def slowly():
        yield whole[:100]
        name_of(door.client())  # By now the server has read the beginning.
        door.process.terminate()
        time.sleep(0.5)
        yield whole[100:]

    request.body = slowly()
    assert client.send(request, allow_redirects=False).is_redirect
    assert door.process.wait(60) == 0
