//! Mistakes in CSV tables.

cases! {
    title_above_the_header: "@beast.csv\nMy bestiary,,\nName,Legs,Cry\ngoat,4,bleat\ncrow,2,caw";
    title_above_semicolons: "@beast.csv\nMy bestiary\nName;Legs\ngoat;4\ncrow;2", "Main: [Beast ?]";
    rows_of_the_wrong_width: "@inn.csv\nName,Town\nswan,york\nbell\nThe Bull, Inn,bath\n“Oh, no”,hull";
    unclosed_quote: "@inn.csv\nName,Town\nswan,\"york\nbell,bath";
    misplaced_columns: "@a.csv\nName,Tame?,Legs", "@b.csv\nName,[#]", "@c.csv\n@Cry", "@d.csv\n[text],[Text]";
    bad_cells: "@inn.csv\n[#],Name,[text]\nmany,swan,\n1,99999999999999999999,\n1,bell,\"Say \"\"hi\"\" [set x = 1]\"";
    thousands_among_decimal_commas: "@ware.csv\nsep=;\nName;Price\nale;3,5\nhorse;1.200", "Main: [Ware ? ?]";
    thousands_in_doubt: "@ware.csv\nName;Price;Weight\nale;3;2.5\nhorse;1.200;1,200", "Main: [Ware ? ? ?]";
    formatted_numbers: "@ware.csv\nName,Price,Stock\nale,3,\"1,200\"\nhorse,$40,2", "Main: [Ware ? ? ?]";
    comma_in_a_heading: "@ware.csv\nName;Price, in euros\nale;3,5", "Main: [Ware ? ?]";
    colon_in_prose: "@ware.csv\nName,Label\nale,gold:3\naxe,Warning: very sharp", "Main: [Ware ? ?]";
    commas_in_a_list: "@hero.csv\nName,Traits[]\nann,\"brave, rich\"", "Main: [Hero ? ?]";
    neither_yes_nor_no: "@beast.csv\nName,Tame?\ncrow,no\ngoat,1\nox,WAHR", "Main: [Tame ?]";
    name_of_a_download: "@beasts - Sheet1.csv\nName\ngoat";
    empty_table: "@inn.csv\n";
}
