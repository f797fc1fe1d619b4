//! Mistakes in CSV tables.

cases! {
    title_above_the_header: "@beast.csv\nMy bestiary,,\nName,Legs,Cry\ngoat,4,bleat\ncrow,2,caw";
    title_above_semicolons: "@beast.csv\nMy bestiary\nName;Legs\ngoat;4\ncrow;2", "Main: [Beast ?]";
    rows_of_the_wrong_width: "@inn.csv\nName,Town\nswan,york\nbell\nThe Bull, Inn,bath\n“Oh, no”,hull";
    unclosed_quote: "@inn.csv\nName,Town\nswan,\"york\nbell,bath";
    misplaced_columns: "@a.csv\nName,Tame?,Legs", "@b.csv\nName,[#]", "@c.csv\n@Cry", "@d.csv\n[text],[Text]";
    bad_cells: "@inn.csv\n[#],Name,[text]\nmany,swan,\n1,99999999999999999999,\n1,bell,\"Say \"\"hi\"\" [set x = 1]\"";
    thousands_among_decimal_commas: "@ware.csv\nsep=;\nName;Price\nale;3,5\nhorse;1.200", "Main: [Ware ? ?]";
    empty_table: "@inn.csv\n";
}
