//! Mistakes that are found as declarations are put together.

cases! {
    misspelt_annotation: "[randomely] Coin: heads";
    other_annotations: "[often] A.\n[-1] B.\n[meta symmetric] C.\n[property mood] D.\n[main randomly] E.\n[property a ?x] F.\n[suffix] G.\n[Greet ann]\nH.";
    misspelt_library: "require Prsoe.";
    arity_clash: "Pet cat.\nPet old dog.";
    method_for_a_built_in: "Write ?x: ?x";
    guards: "A (Number 3): a\nB (> ?a ?b): b";
    bad_terms: "A {size: 1 size: 2}.\nB 9223372036854775807.";
    initially_fails: "initially: [= 1 2]";
    initially_prints: "initially: hello";
    initially_calls_a_later_task: "initially: [Later]\nLater.";
    group_expands_to_no_head: "DeclarationGroup [room].\nDeclarationExpansion [room] [|Look|] 7.\n[room]\nLook: dust";
}
