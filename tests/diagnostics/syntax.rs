//! Mistakes that the parser finds.

cases! {
    missing_end: "Main:\n  Once there was [Hero].\n\nHero: a fox\n\n[randomly]\nVillain ?who:\n  a crow\n[end]";
    missing_end_before_facts: "Main:\n  I have [Pet ?].\n\nPet cat.\nPet dog.";
    missing_end_explains_later_errors: "Main:\n  Once there was [Hero].\n\n[2] Hero: a fox\n[1] Hero: a [crow";
    missing_end_without_indentation: "Main:\nOnce there was [Hero ann].\n\n[fallible] Hero ?who:\na fox\n[end]";
    block_takes_the_end: "Main:\n  [randomly] [Hero]\n  [or] nobody\n[end]\n\nHero: a fox";
    block_in_a_one_line_body: "Main: [randomly]\n  a\n[or] b\n[end]";
    unclosed_block: "Main: [randomly] a [or] b";
    body_goes_on_below: "Main: Once upon a time\n  there was\n  a dog, they say\n[end]\nOne: fine\n[end]";
    body_goes_on_below_as_a_fact: "Main: Once upon a time\n  there was a dog.";
    stray_end: "Pet cat.\n[end]";
    stray_or: "Main:\n  one\n  [or] two\n  [or] three\n  [end]\n[end]\nOther: [Randomly] a [or] b [end]";
    errors_after_a_stray_or: "Main:\n  one [or] two [end]\n  [set gold = 1]\n  three ]\n[end]\nOther: a [or] [Write b)]\n  [or] c\n[end]\nFine: d";
    rich_text: "{\\rtf1\\ansi Main: hello}";
    missing_full_stop: "Likes ann bo\nLikes bo cy.";
    unended_heads: "Story\n  Once.\n[end]\nLong ?a\n     ?b:\n  ?a ?b\n[end]\nWide：text";
    two_facts_on_a_line: "[main] Pet cat. Pet dog.";
    missing_bracket: "Main: [Greet ann\nGreet ?who: Hello, ?who :)";
    every_error_in_one_run: "A: [Write a\nB:\n  [Not [Fail]\n  more text\n  [Write {a: 1]\n  [] [Write a)]\n[end]\nC: fine ]\nD [a b: x\nE: end\\";
    unclosed_quotes: "A: [Write \"abc]\nB: [Write \"a [A] b\"]\nC “abc: x\nD: [Write |abc]";
    runaway_bar: "Main: either|or\nFirst [?x | ?]: ?x";
    hash_cuts_off_text: "Main: Go to room #1 and wait.";
    hash_hides_code: "A: I like C# a lot\nB: [Write room #1]\nRoom #1.";
    comma_in_a_structure: "Main: [Write {name: rex, age: 3}]";
    misshapen_structures: "A {name: Old Tom age: 3}.\nB {a: b: 1}.\nC {a:}.\nD {a 1}.\nE {a: red-hot}.";
    barred_word_with_an_awkward_start: "A: [Write |?what|]";
    misshapen_calls: "A: [[B] [C]]\nB: [3] [\"hi\"]\nC: [Write a | ?rest]\nD (): x";
    misshapen_assignments: "A: [set gold = 1]\nB: [set X 1]\nC: [set X = 1 +]\nD: [set X = old mill]\nE: [inc X = 1]\nF ?n: [inc ?n]\nG: [set]";
    misshapen_statements: "A: [add key]\nB: [removeNext ?x bag]\nC: [cool ?n]\nD: [case] A: x [end]\nE: [case 1] Number yes [end]\nF: [case 1] [else] no [end]";
    misshapen_terms: "A @(pow 2 3).\nB @(+1 2).\nC @(min).\nD !(lambda ?x [A]).\nE 99999999999999999999.";
    misshapen_declarations: "// a comment\npredicate Pet ?x: cat\nrequire Lists Prose.\ninitially ?x: [Fail]\n[] A.\n\"Hello\"\n[Main]";
    text_after_the_end_of_a_query: "Main." => "[Main] [end] more";
}
