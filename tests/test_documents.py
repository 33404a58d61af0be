import html
import io
import random
import zipfile
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from studio.errors import InputError
from studio.text import decoding
from studio.text.documents import decode, read_document

TEXT = "The café — “open”.\n\n[pause:1s] I [read](/rEd/) it."
WORD = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
quick = settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.fixture
def read(tmp_path):
    def read(name, data, encoding=None):
        (path := tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_document(path, encoding)

    return read


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, data in parts.items():
            package.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def page(body):
    head = "<head><title>Title</title><style>p {}</style><script src='a.js'/></head>"
    return f"<?xml version='1.0'?><!DOCTYPE html><html>{head}<body>{body}</body></html>"


def epub(body, manifest="", spine="", parts=None):
    item = '<item id="a" href="text/first%20part.xhtml" media-type="application/xhtml+xml"/>'
    package = f'<manifest>{item}{manifest}</manifest><spine>{spine}<itemref idref="a"/></spine>'
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": f'<package xmlns="http://www.idpf.org/2007/opf">{package}</package>',
            "book/text/first part.xhtml": page(body),
        }
        | (parts or {})
    )


def docx(body, parts=None):
    return zipped({"word/document.xml": f"<document {WORD}><body>{body}</body></document>"} | (parts or {}))


def run(text, style=""):
    return f"<r><rPr>{style}</rPr><t>{text}</t></r>"


def field(code, result):
    begin, separate, end = (
        f'<r><fldChar fldCharType="{step}"/></r>' for step in ("begin", "separate", "end")
    )
    return f"{begin}<r><instrText>REF x</instrText></r>{code}{separate}{result}{end}"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["a.txt", "A.MD", "notes"])
def test_text_files(read, name, line_end, mark):
    assert read(name, mark + (TEXT + "\n").replace("\n", line_end)) == TEXT


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(TEXT, "utf-16"), (TEXT, "windows-1252"), ("Plain", "utf-16-le"), (TEXT, "utf-16-be")],
)
def test_other_encodings_read_right_or_name_the_option(read, text, encoding):
    assert read("a.txt", text.encode(encoding), encoding) == text
    with pytest.raises(InputError, match=r"'standard input' is not UTF-8.*encoding option"):
        decode(text.encode(encoding), "standard input")


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(InputError, match=f"no encoding '{encoding}'"):
        decode(b"a", "a", encoding)


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("---\ntitle: A\ntags:\n  - b\n---\n# One\n", "# One"),
        ('+++\ntitle = "A"\n+++\nOne', "One"),
        ("One <!-- a\n\nb -->two<!---->.", "One two."),
        ("---\nIt was late.\n\n---\nOne", None),
        ("One\n\n---\nkey: value\n---", None),
        ("Type `<!--` and then `-->`.", None),
        ("One --> <!-- two", None),
    ],
)
def test_markdown_loses_only_front_matter_and_comments(read, markdown, text):
    assert read("a.md", markdown) == (text or markdown)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "<h1>One</h1><p>It\n was&nbsp;un<i>like</i>ly &amp; la&shy;te.</p>",
            "One\n\nIt was unlikely & late.",
        ),
        ("<div>a<br/>b<br/><br/>c<ul><li>d<li>e</ul>f</div>", "a\nb\n\nc\n\nd\n\ne\n\nf"),
        ("<table><tr><td>a</td><td>b</td></tr></table><pre>c\nd</pre>", "a\n\nb\n\nc\nd"),
        ('<nav>x</nav><p hidden="">x</p><p style="display: none">x</p><!-- x --><![CDATA[a]]>', "a"),
        ("<p><ruby>公園<rp>(</rp><rt>こうえん</rt><rp>)</rp></ruby>を</p>", "公園を"),
        ('<p><span class="dropcap">T</span>he end</p>', "The end"),
        ('<p><span class="dropcap">I</span> went</p>', "I went"),
        ('<div class="drop-cap">T</div>\n<p>he end</p>', "The end"),
        ('<p><img alt="T"/>he end<img alt="A map"/></p><img alt="T"/><p>The end</p>', "The end\n\nThe end"),
        ('<p>森<img alt="鷗"/>外</p>', "森鷗外"),
        ('<p>a <span epub:type="pagebreak">12</span>b<span class="pagenum">[Pg 3]</span></p>', "a b"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac><annotation>x</annotation></math>", "1/2"),
        ('<p><a href="#r" class="footnote-back">1</a>. A note.</p>', "A note."),
        ('<div class="pagebreak">Epilogue</div>', "Epilogue"),
        (
            '<p>10<sup>3</sup> on the 1<sup>st</sup>, in part <a href="#c">3</a></p>',
            "10³ on the 1st, in part 3",
        ),
        ('<p>It<span class="footnote">A note.</span> ends.</p>', "It ends.\n\nA note."),
        ('<p>It ends.</p><aside epub:type="footnote"><p>A note.</p></aside><p>b', "It ends.\n\nA note.\n\nb"),
    ],
)
def test_epub_markup(read, body, text):
    assert read("a.epub", epub(body)) == text


@pytest.mark.parametrize(
    "mark",
    [
        '<a epub:type="noteref" href="#n">1</a>',
        '<a role="doc-noteref" href="#n">note</a>',
        '<sup><a href="notes.xhtml#n">12</a></sup>',
        '<sup>[<a href="#n">1</a>]</sup>',
        '<a href="#n"><sup>a</sup></a>',
        '<a href="#n">[1]</a>',
        '[<a href="#n">1</a>]',
        '<a href="#n">*</a>',
        '<a class="x7" href="#n">1</a>',
        "<sup>1</sup>",
    ],
)
def test_epub_note_marks_are_not_read(read, mark):
    assert read("a.epub", epub(f"<p>It was late,{mark} he said.</p>")) == "It was late, he said."


def test_epub_follows_the_spine(read):
    manifest = (
        '<item id="z" href="../Z.xhtml"/><item id="n" href="n" properties="nav"/><item id="x" href="x"/>'
    )
    spine = '<itemref idref="n"/><itemref idref="z"/><itemref idref="x" linear="no"/>'
    parts = {"z.xhtml": page("One"), "book/n": page("Contents"), "book/x": page("Answers")}
    assert read("a.epub", epub("Two", manifest, spine, parts)) == "One\n\nTwo"


def test_drm_is_named_but_scrambled_fonts_are_no_obstacle(read):
    def encrypting(part):
        return epub("One", parts={"META-INF/encryption.xml": f'<e><CipherReference URI="{part}"/></e>'})

    assert read("a.epub", encrypting("book/font.otf")) == "One"
    unlisted = epub(
        "", parts={"rights.xml": "", "book/text/first part.xhtml": random.Random(0).randbytes(99)}
    )
    for book in (encrypting("book/text/first%20part.xhtml"), unlisted):
        with pytest.raises(InputError, match="DRM"):
            read("a.epub", book)


BOX = f"<txbxContent><p>{run('Box.')}</p></txbxContent>"
RAISED = '<vertAlign val="superscript"/>'


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            f"<p>{run('Ti')}{run('tle')}</p><p/><p><hyperlink>{run('a link')}</hyperlink></p>",
            "Title\n\na link",
        ),
        ("<p><r><t>a</t><tab/><t>b</t><noBreakHyphen/><t>c</t><br/><t>d</t></r></p>", "a b-c\nd"),
        (f"<tbl><tr><tc><p>{run('a')}</p></tc><tc><p>{run('b')}</p></tc></tr></tbl>", "a\n\nb"),
        (f"<p><ins>{run('new')}</ins><del><r><delText>old</delText><br/></r></del></p>", "new"),
        (f"<p><moveFrom>{run('a')}</moveFrom>{run('b')}<moveTo>{run('a')}</moveTo></p>", "ba"),
        (f"<p><pPr><rPr><del/></rPr></pPr>{run('a ')}</p><p>{run('b')}</p>", "a b"),
        (f'<p><pPr><framePr dropCap="drop"/></pPr>{run("T")}</p><p>{run("he end")}</p>', "The end"),
        (f"<p>{run('a')}<r><Choice>{BOX}</Choice><Fallback>{BOX}</Fallback></r>{run('b')}</p>", "ab\n\nBox."),
        (f"<p>{run('See ')}{field(field('', run('inner')), run('Table 1'))}{run('.')}</p>", "See Table 1."),
        (f"<p><pPr><rPr><vanish/></rPr></pPr>{run('a')}{run('x', '<vanish/>')}{run('b')}</p>", "ab"),
        (f"<p><r><ruby><rt>{run('こう')}</rt><rubyBase>{run('公')}</rubyBase></ruby></r></p>", "公"),
        (
            f"<p>{run('10')}{run('3', RAISED)}<oMath><num>{run(' 1')}</num><den>{run('2')}</den></oMath></p>",
            "10³ 1/2",
        ),
    ],
)
def test_docx_markup(read, body, text):
    assert read("a.docx", docx(body)) == text


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_a_docx_note_follows_its_paragraph(read, kind):
    notes = "".join(f'<{kind} id="{n}"><p>{run(f" Note {n}.")}</p></{kind}>' for n in (1, 2))
    parts = {
        "word/_rels/document.xml.rels": f'<r><Relationship Type="x/{kind}s" Target="notes.xml"/></r>',
        "word/notes.xml": f"<{kind}s {WORD}>{notes}</{kind}s>",
    }
    body = f'<p>{run("It")}<r><{kind}Reference id="2"/></r>{run(" ends.")}</p><p>{run("Next.")}</p>'
    assert read("a.docx", docx(body, parts)) == "It ends.\n\nNote 2.\n\nNext."


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"%PDF-1.7", "is a PDF"),
        ("a.txt", b"%PDF-1.7", "is a PDF"),
        ("a.txt", rb"{\rtf1 a}", "is rich text"),
        ("a.doc", b"", "old Word document"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password-protected"),
        ("a.png", b"", r"\.epub, \.docx"),
        ("a.txt", b" \n", "no text"),
        ("a.epub", epub('<img alt="Page one"/>'), "no text"),
        ("a.epub", epub("a")[:-30], "cut short"),
        ("a.epub", epub("a<!-- b"), "markup .* is broken"),
        ("a.epub", epub("<div>" * 300), "markup .* is broken"),
        (
            "a.epub",
            epub("a", '<item id="b" href="b.xhtml"/>', '<itemref idref="b"/>'),
            "lacks 'book/b.xhtml'",
        ),
        ("a.epub", epub("", parts={"book/text/first part.xhtml": ""}), "is an empty file"),
        ("a.docx", epub("a"), "lacks 'word/document.xml'"),
        ("a.docx", docx("<p>"), "not valid XML"),
        ("a.docx", docx("", {"word/document.xml": '<!DOCTYPE d [<!ENTITY a "b">]><document/>'}), "not valid"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_name_the_cause(read, name, data, cause):
    with pytest.raises(InputError, match=cause):
        read(name, data)


def test_only_text_counts_towards_the_unpacked_size(read):
    huge = bytes(65_000_000)
    assert read("a.epub", epub("One", parts={"book/plate.png": huge})) == "One"
    with pytest.raises(InputError, match="more than 64 MB"):
        read("a.docx", docx("", {"word/document.xml": huge}))


@pytest.mark.parametrize("limit", ["MAX_TEXT_BYTES", "MAX_CHARACTERS"])
def test_long_text_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(decoding, limit, 10)
    assert read("a.txt", "a" * 10) == "a" * 10
    with pytest.raises(InputError, match="split it"):
        read("a.txt", "a" * 11)


@quick
@given(st.lists(st.lists(st.text("aé公<>&'\"", min_size=1), min_size=1), min_size=1, max_size=5))
def test_runs_join_and_paragraphs_part(read, paragraphs):
    def markup(wrap):
        return "".join(f"<p>{''.join(wrap(html.escape(text)) for text in runs)}</p>" for runs in paragraphs)

    text = "\n\n".join(map("".join, paragraphs))
    assert read("a.docx", docx(markup(run))) == read("a.epub", epub(markup("<b>{}</b>".format))) == text


@quick
@given(st.sampled_from([("a.epub", epub("One")), ("a.docx", docx(f"<p>{run('One')}</p>"))]), st.randoms())
def test_a_damaged_archive_reads_right_or_gives_a_message(read, sample, chance):
    name, data = sample[0], bytearray(sample[1])
    data[chance.randrange(len(data))] = chance.randrange(256)
    with suppress(InputError):
        assert read(name, bytes(data)) == "One"
