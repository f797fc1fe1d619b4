//! What a running program prints: tokens with a style, and markers.

use std::ops::BitOr;

/// How a token was written or printed. It affects spacing and spelling, never matching.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style(pub u8);

impl Style {
    pub const PLAIN: Style = Style(0);
    /// The source has no white space before this token, or it is a `-` with no neighbour there.
    pub const TOUCHES_LEFT: Style = Style(1);
    /// Likewise after it.
    pub const TOUCHES_RIGHT: Style = Style(2);
    /// Literal text written directly after the literal token before it.
    pub const JOINED: Style = Style(4);
    /// Several ordinary words, joined ahead of time by single spaces.
    pub const PHRASE: Style = Style(8);
    /// Underscores print as spaces.
    pub const SPACED: Style = Style(16);
    /// The first letter prints as a capital.
    pub const CAPITAL: Style = Style(32);

    pub fn has(self, flag: Style) -> bool {
        self.0 & flag.0 != 0
    }
}

impl BitOr for Style {
    type Output = Style;

    fn bitor(self, other: Style) -> Style {
        Style(self.0 | other.0)
    }
}

macro_rules! markers {
    ($($marker:ident $name:literal,)*) => {
        /// A token that steers the text around it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Marker {
            $($marker,)*
        }

        impl Marker {
            pub const ALL: &[Marker] = &[$(Marker::$marker,)*];

            /// The word between the marker's brackets.
            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            pub fn named(name: &str) -> Option<Marker> {
                match name {
                    $($name => Some(Marker::$marker),)*
                    _ => None,
                }
            }
        }
    };
}

markers! {
    NewLine "newline",
    Paragraph "paragraph",
    FreshLine "freshLine",
    ForceSpace "forceSpace",
    SentenceCase "sentenceCase",
    VerbatimCase "verbatimCase",
    CapitalizeAll "capitalizeAll",
    TitleCase "titleCase",
    AllCaps "allCaps",
    AllLower "allLower",
    RestoreCase "restoreCase",
    A "a",
    An "an",
    FirstPerson "firstPerson",
    SecondPerson "secondPerson",
    ThirdPerson "thirdPerson",
    Singular "singular",
    Plural "plural",
    Is "is",
    Has "has",
    S "s",
    Es "es",
}
