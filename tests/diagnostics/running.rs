//! Errors at run time, and the reasons given when a query has no solution.

cases! {
    undefined_task: "Greet ?who: Hello, ?who." => "Gret ann", "Feast ann";
    capitalised_word: "Greet ?who: Hello, ?who." => "Greet Ann";
    wrong_number_of_arguments: "Greet ?who: Hello, ?who." => "Greet old tom", "Length [a]";
    chain_of_calls: "Main: [Pay ann ale] Thanks.\nPay ?who ?price: [set ?left = 10 - ?price] ?who has ?left." => "Main";
    bad_arguments: "Main." => "Nth [a b] 2 ?x", "< ?x 1", "Member a b", "Not [= ?x 1]", "?task a";
    sum_inside_a_loop: "Main: [ForEach [Between 1 3 ?i] [Write @(* ?i 2)]]" => "Main";
    bad_arithmetic: "Main." => "set ?x = 1 / 0", "set ?x = 1000000000000 * 1000000000000", "set ?x = ?y + 1";
    bad_state: "fluent At ?x.\nMain." => "set X = [?y]", "now [At ?]", "[set L = 3] [add a L]", "[Main] [restoreCase]";
    thrown: "Main: [Throw the inn is full]" => "Main";
    cyclic_term: "Main: [= ?x [a ?x]] ?x" => "Main";
    endless_recursion: "Count ?n: [Count @(+ ?n 1)] ?n" => "Count 0";
    endless_loop: "Spin: [Spin]" => "Spin";
    no_method_matches: "Sound cat: miaow\nSound dog: woof\nMain: [Sound cow]" => "Main";
    no_method_succeeds: "Price ?n: [> ?n 100] dear\nPrice ?n: [> ?n 0] [< ?n 10] cheap" => "Price 50";
    forgotten_predicate: "Pet cat.\nPet dog.\n[predicate] Barks dog." => "[Pet ?x] [Barks ?x]";
    why_a_query_fails: "[predicate]\nAge ann 15.\nAge bo 40.\n[predicate]\nAdult ?who: [Age ?who ?age] [>= ?age 18]" => "Adult ann", "Adult cy";
    misspelt_word: "@inn.csv\nName,Town\nRed Lion,york\nswan,bath" => "Inn red_lion ?town";
    why_a_fluent_fails: "fluent At ?who ?where." => "At ann inn";
}
