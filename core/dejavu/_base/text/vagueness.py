"""Which words of a title tell its session from any other. Every list of sessions asks, so there are no patterns."""

from __future__ import annotations

from collections.abc import Container, Iterator

from dejavu._base.text.matching import word_set

_GRAMMAR = """
    able about above actually after again against ahead all already also and another any anything are aren around asap
    back bad based be because been before being below best better between big bit both but can cannot carefully come
    complain complaint could couldn critical current did didn does doesn doing don done down each else enough entirely
    even every everything few final fine first following for from further go goes going gone good got great had happy
    has hasn have hello here hey him his how initial into isn its just last later latest left let like little lot made
    many may maybe might minor more most much must needed new next nice not nothing now off okay old once one ones only
    onto other our out over own pending please pls possible previous properly quick quickly rather ready really recent
    relevant remaining rest right said same seem shall should since small some something soon sorry still stuff such
    sure than thank that the their them then there these they thing think this thoroughly those though thought through
    today too two under unhappy until upon very via want was way well were what whatever when where whether which while
    who whole why will with without won would wrong yeah yes yesterday yet you your yourself
"""
_VERBS = """
    add address adjust amend analyse analyze answer apply ask assess audit begin break broke broken bump carry change
    check checkout clean cleanup clear close commit complete condense consider continue correct create deal debug deploy
    describe discuss edit ensure evaluate examine execute explain explore fail fetch figure finalize find finish fix
    focus follow format found generate get give handle happen help implement improve inspect investigate keep know land
    look make mean merge need open pass perform pick polish prepare proceed provide pull push put ran read rebase
    refactor release remove repair rerun resolve respond resume retry revert review run say see send ship show simplify
    solve sort squash stage start stash submit suggest summarise summarize sync take tell tidy tried try understand undo
    update upgrade use validate verify work wrap write
"""
_NOUNS = """
    action agent assistant attached attachment branch bug bugbot build changelog claude clipboard clippy code codebase
    coderabbit codex com comment conflict context copilot dependencies dependency deps description detail diff directory
    doc documentation error eslint failure feature feedback file finding folder git github gitlab golangci green handoff
    https idea implementation instruction issue item job jpg lib line link lint linter log main master message mypy nit
    note opinion origin output overview part pasted phase plan png point practice prettier problem progress project
    prompt prs pytest question readme red remote repo repository request result reviewer ruff screenshot session skill
    spec src state status step suggestion suite summary task test text ticket tmp tsc txt type typecheck typo
    uncommitted unit unstaged upstream version warning workflow worktree www
"""
#: German, Spanish, Portuguese, French, Italian and Russian: the commonest of all three kinds.
_OTHER_LANGUAGES = """
    alle alles auch aus bitte das dem den der die diese dieser dieses ein eine einen fehler für ich ist kannst mach
    mache mal mir mit nicht noch und von was weiter weitermachen behebe beheben prüfe prüfen schau änderungen davon
    arregla arreglar cambios con continúa continua continuar corrige corregir del errores esta este esto favor haz las
    los opinas para por puedes que qué revisa revisar sigue todo todos una alterações corrija corrigir erro erros faça
    isso mudanças não pode revise uma você avec ces cette corriger dans des erreur erreurs est fais les modifications
    peux plaît pour sur tout une vérifie che correggi errori gli modifiche per questo
    давай дальше все всё закоммить изменения исправь как код ошибки ошибку пожалуйста посмотри проверь продолжай
    продолжи сделай тесты что это
"""
_EMPTY_WORDS = word_set(_GRAMMAR + _VERBS + _NOUNS + _OTHER_LANGUAGES)
#: Chinese, Japanese and Korean words are not set apart by spaces, so these are looked for inside a run.
_EMPTY_PARTS = """
    怎么样 为什么 继续 繼續 提交 推送 修复 修改 解决 检查 审查 代码 错误 报错 问题 测试 运行 执行 实现 计划 合并 冲突
    分支 当前 一下 这个 所有 更改 文件 项目 帮我 看看 觉得 什么 好的 请 你 我 的 了 吧 吗 并 和 把 下
    コミット プッシュ レビュー エラー テスト コード ブランチ プラン 修正 確認 実装 実行 変更 対応 計画 以下 続 願
    해주세요 주세요 해줘 계속 진행 커밋 푸시 수정 확인 리뷰 오류 에러 테스트 코드 하고
""".split()  # noqa: SIM905
_ENDINGS = ("s", "es", "d", "ed", "ing")
_SHORTEST_WORD = 3
_FIRST_UNSPACED = "\u3040"
_FIRST_AFTER_HIRAGANA = "\u30a0"
_SEPARATORS = str.maketrans(dict.fromkeys("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~‘’“”«»—–…¿¡、。，！？：；（）「」", " "))


def telling_words(text: str, known: Container[str] = ()) -> Iterator[str]:
    """Its words, but for grammar, numbers, the words of everyday chores and those that are `known` anyway."""
    for word in words_of(text):
        if not word.isascii() and max(word) >= _FIRST_UNSPACED:
            yield from _telling_pairs(word)
        elif len(word) >= _SHORTEST_WORD and word not in known and not _is_empty(word):
            yield word


def words_of(text: str) -> list[str]:
    return text.lower().translate(_SEPARATORS).split()


def is_empty(text: str, known: Container[str] = ()) -> bool:
    """Whether it could be said of any session, as "commit and push" can."""
    return not any(telling_words(text, known))


def _is_empty(word: str) -> bool:
    if word in _EMPTY_WORDS or 2 * sum(map(str.isdigit, word)) >= len(word) > 5 or word.isdigit():
        return True
    stems = [word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending)]
    # As in "merging" and "committed".
    return any(form in _EMPTY_WORDS for stem in stems for form in (stem, stem + "e", stem[:-1]))


def _telling_pairs(run: str) -> Iterator[str]:
    """Two characters are about a word. Hiragana is mostly grammar."""
    for part in _EMPTY_PARTS:
        run = run.replace(part, " ")
    for word in "".join(" " if _FIRST_UNSPACED <= char < _FIRST_AFTER_HIRAGANA else char for char in run).split():
        if word.isascii():
            yield from telling_words(word)
        else:
            yield from (word[at : at + 2] for at in range(0, len(word) - 1, 2))
