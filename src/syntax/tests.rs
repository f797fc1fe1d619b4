use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::ast::{ItemKind, Operator, Term, TermKind};
use super::*;
use crate::text::Style;

fn read(text: &str) -> (Vec<Decl<'_>>, Vec<Problem>) {
    let (mut declarations, mut problems) = (Vec::new(), Vec::new());
    parse(text, 0, &mut |event| match event {
        Ok(declaration) => declarations.push(declaration),
        Err(problem) => problems.push(problem),
    });
    (declarations, problems)
}

fn messages(text: &str) -> Vec<String> {
    read(text).1.into_iter().map(|problem| problem.message).collect()
}

fn value_of(assignment: &str) -> Term<'_> {
    match parse_query(assignment, 0).unwrap().remove(0).kind {
        ItemKind::Set(_, value) => value,
        other => panic!("{other:?} is not an assignment"),
    }
}

/// A row's arguments, and each word of its body with how that is written in the file.
type Row<'s> = (Vec<TermKind<'s>>, Vec<(String, &'s str)>);

fn rows(table: &str) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    parse_table("row", table, 0, &|| true, &mut |event| {
        if let TableEvent::Row { args, body, .. } = event.unwrap() {
            let literals = body.iter().filter_map(|item| match &item.kind {
                ItemKind::Literal(literal) => {
                    Some((literal.text.to_string(), Page { text: table, file: 0 }.written(item.span)))
                }
                _ => None,
            });
            rows.push((args.iter().map(|arg| arg.kind.clone()).collect(), literals.collect()));
        }
    });
    rows
}

#[test]
fn unusual_but_sound_programs_get_no_message() {
    for program in [
        "Scene:\nBob: Hello.\nAlice: Hi.\n[end]",
        "Tale:\n  Once there\nwas a man.\nHe said: hello\n[end]",
        "Kind ?x:\n  [case ?x]\nNumber: a\n[or]\nString: b\n[end]\n[end]",
        "A: one # 2 of them\nFact a. #1\nB: two #later\nC: three #[Old call 1]",
        "task: a task named task\nrequire ?x.\npredicate A ?x. fluent B.",
        "A: [a ?x] [end now] [once more] [now] [now ?f] [/a/?x!b]",
        "A:\u{a0}[Write\u{a0}“x”]\nЖук\u{3000}?я: ?я",
        "# only a comment",
    ] {
        assert_eq!(messages(program), [""; 0], "{program}");
    }
}

#[test]
fn an_operand_may_be_any_term() {
    assert_eq!(value_of("[set Shape = round]").kind, TermKind::Word("round".into()));
    assert_eq!(value_of("[set Sign = -]").kind, TermKind::Word("-".into()));
    assert!(matches!(value_of("[set Pair = (a b)]").kind, TermKind::Tuple(terms) if terms.len() == 2));
    assert_eq!(value_of("[set One = (1)]").kind, TermKind::Int(1));
}

#[test]
fn a_long_run_of_one_operator_is_flat() {
    let sum = format!("[set X = 1{}]", " + 2 * 3".repeat(10_000));
    assert!(matches!(value_of(&sum).kind, TermKind::Arith(Operator::Add, terms) if terms.len() == 10_001));
}

#[test]
fn nesting_is_limited_in_every_form() {
    let nested = |open: &str, close: &str, depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
    for (before, open, close, after) in [
        ("A: [B ", "[", "]", "]"),
        ("A ", "{a: ", "}", "."),
        ("A: [B ", "@(+ ", ")", "]"),
        ("A: [B ", "!(lambda : ", ")", "]"),
        ("A: ", "[randomly] ", " [end]", ""),
        ("A: [set X = ", "(", ")", "]"),
        ("A: [set X = ", "- ", "", "]"),
    ] {
        let program = |depth| format!("{before}{}{after}", nested(open, close, depth));
        assert_eq!(messages(&program(MAX_DEPTH - 1)), [""; 0], "{open}");
        assert_eq!(messages(&program(20_000)), ["this is nested more than 200 deep"], "{open}");
    }
    let alternating = format!("A: [set X = 1{}]", " + 1 - 1".repeat(5_000));
    assert_eq!(messages(&alternating), ["this is nested more than 200 deep"]);
}

#[test]
fn errors_are_limited() {
    assert_eq!(messages(&"A: ]\n".repeat(1_000)).len(), MAX_ERRORS);
    assert_eq!(messages(&format!("A: {}", "[]".repeat(1_000))).len(), MAX_ERRORS);
}

#[test]
fn a_broken_body_leaves_its_head_and_the_next_method() {
    let (declarations, problems) = read("A ?x: hello [B\nC: there");
    let shapes: Vec<_> = declarations.iter().map(|d| (&*d.name.text, d.args.len(), d.body.len())).collect();
    assert_eq!((shapes, problems.len()), (vec![("A", 1, 0), ("C", 0, 1)], 1));
}

#[test]
fn nothing_that_a_player_types_is_special() {
    let tokens = tokenize_text("take #1 [now] |a b| \"it\" \\");
    let words: Vec<&str> = tokens.iter().map(|token| &*token.text).collect();
    assert_eq!(words, ["take", "#", "1", "[", "now", "]", "|", "a", "b", "|", "“", "it", "”", "\\"]);
    assert!(tokens[2].style.has(Style::JOINED) && !tokens[1].style.has(Style::JOINED));
}

#[test]
fn text_in_a_quoted_cell_points_at_its_place_in_the_file() {
    let body = rows("A,[text]\nx, \" é \"\"so\"\" |a\"\"b|\"").remove(0).1;
    let expected = [("é", "é"), ("“", "\"\""), ("so", "so"), ("”", "\"\""), ("a\"b", "|a\"\"b|")];
    assert_eq!(body, expected.map(|(text, written)| (text.to_owned(), written)));
}

#[test]
fn cells_are_read_as_spreadsheets_write_them() {
    let word = |text: &'static str| TermKind::Word(text.into());
    let cells = rows("\n\"a,b\";B;C;D;E\n\u{a0}Red\u{a0}Lion ;\"12\";-1,5;0;01").remove(0).0;
    assert_eq!(
        cells,
        [word("Red_Lion"), TermKind::Int(12), TermKind::Float(-1.5), TermKind::Int(0), word("01")]
    );
}

fn kind_of(plain: Plain) -> TermKind {
    match plain {
        Plain::Int(value) => TermKind::Int(value),
        Plain::Word(word) => TermKind::Word(word.into()),
    }
}

#[test]
fn plain_rows_mean_what_the_full_parser_makes_of_them() {
    let cells = "a Ab a_1 _ é aé 0 7 007 0x1F 3rd 1.5 -1 true empty ?x a:b a-b 999999999999999999 1000000000000000000";
    let mut plain_count = 0;
    for (first, second) in
        cells.split(' ').flat_map(|first| cells.split(' ').map(move |second| (first, second)))
    {
        let facts = format!("Row a b.\nRow {first} {second}.\n");
        let mut parser = Parser::new(&facts, 0);
        parser.next();
        if let Some(plain) = parser.plain_facts("Row", 2) {
            let full = read(&facts).0.remove(1);
            assert!(
                full.args.into_iter().map(|arg| arg.kind).eq(plain.cells.iter().copied().map(kind_of)),
                "{facts}"
            );
            assert_eq!((&plain.spans, full.body.len()), (&vec![full.span], 0));
            plain_count += 1;
        }
        // The first row of a table is always read in full.
        let table = format!("[#],A,B\n2,{first},{second}\n2,{first},{second}\n");
        let mut full = Vec::new();
        parse_table("row", &table, 0, &|| true, &mut |event| match event.unwrap() {
            TableEvent::Row { args, .. } => full = args.iter().map(|arg| arg.kind.clone()).collect(),
            TableEvent::Rows(plain) => {
                assert_eq!(plain.cells.iter().copied().map(kind_of).collect::<Vec<_>>(), full, "{table}");
                assert_eq!(plain.weights, [2.0]);
                plain_count += 1;
            }
            TableEvent::Task { .. } => {}
        });
    }
    assert_eq!(plain_count, 5 * 5 + 6 * 6);
}

#[test]
fn any_jumble_of_syntax_is_read_or_refused_at_real_places() {
    const PIECES: &str = "[·]·(·)·{·}·\"·\"\"·“·”·|·| ·\\·#·#1·\n·\n\n·\n  · ·:·.·,·;·A·A:·A:\n·B ?x: ·a·é·?x·^A·1·-1·\
        -.5·+·-·*·/·=·<·<b>·@(·!(lambda ·[end]·[or]·[else]·[randomly]·[case ?x]·[set X = ·[inc A ·[add ·\
        [cool ·round·task ·[predicate]·[2]·[text]·[#]·@A·A?·\t·\u{a0}·99999999999999999999";
    let pieces: Vec<&str> = PIECES.split('·').collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for length in (1..20).cycle().take(10_000) {
        let jumble: String = (0..length).map(|_| pieces[random.random_range(0..pieces.len())]).collect();
        let quoted = jumble.replace('"', "\"\"");
        for text in [format!("A:\n  {jumble}"), format!("A,[text]\nx,\"{quoted}\""), jumble] {
            let mut problems = read(&text).1;
            problems.extend(parse_query(&text, 0).err().unwrap_or_default());
            parse_table("row", &text, 0, &|| true, &mut |event| problems.extend(event.err()));
            for (span, _) in problems.iter().flat_map(|problem| &problem.labels) {
                assert!(text.get(span.start as usize..span.end as usize).is_some(), "{text:?}");
            }
        }
    }
}
