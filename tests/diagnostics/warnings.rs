//! What is legal, but probably not meant.

cases! {
    misspelt_task: "Greet ?who: Hello, ?who.\nMain: [Gret sam] The door shuts. [Gret ann]";
    misspelt_keywords: "Main: [Set X 1] [newLine] [a owl] [sic] [predicate] [Not [Wirte a]] [Dance]";
    misspelt_metatask: "[meta Symetric] Near a b.";
    missing_require: "Main: [Series [a b]] [Series [c]]";
    misspelt_variable: "Main: [Greet ann]\nGreet ?name: Hello, ?nmae.";
    lone_variables: "Main: [Greet ann] Really?yes\nGreet ?who: Hello.";
    misspelt_feature: "Main: [Tell {name: rex colour: brown}]\nTell {name: ?n color: ?c}: ?n is ?c";
    misspelt_feature_among_friends: "Main: [Tell {name: rex eyes: brown}]\nTell {name: ?n eye: ?e}: ?n has ?e eyes";
    misspelt_feature_in_a_query: "Tell {name: ?n}: ?n" => "Tell {nme: rex}";
    invisible_character: "Main: [Greet\u{200b}]\nGreet: hello";
    capitalised_word: "Likes ann Bob.\nMain: [Likes ann ?who] ?who";
    misspelt_globals: "initially: [set Gold = 0]\nMain: [inc Glod] [set Golld = 2] ^Godl ^Gold ^Hero [add key Bag]";
    wrong_number_of_arguments: "Greet ?who: Hello, ?who.\nMain: [Greet old tom]";
    other_wrong_numbers: "Pair ? ?.\nMain ?n: [Pair a, b] [Write red-hot] [Write ?n + 1] [Once [Call [Pair a]]] ?n/Nth";
    statement_as_a_goal: "initially: [set Gold = 0]\nMain: [ForEach [Member ?n [1 2]] [inc Gold ?n]] [Not [greet ann]]";
    forgotten_predicate: "Pet cat.\nPet dog.\nMain: [FindAll ?x [Pet ?x] ?all] ?all";
    forgotten_predicate_under_not: "Wild wolf.\nMain: [Not [Wild cat]] tame";
    never_called: "Main: [Beast ?]\nSpare: unused", "@beast.csv\nName,@Cry\ngoat,bleat", "@inn.csv\nName\nswan";
}
