//! ThinLTO summary entries.

use super::*;

define_nodes! {
    /// `^0 = gv: (name: "f")`
    SummaryEntry {
        one id: SummaryId = nth(0);
        one field: SummaryField = nth(1);
    }
    /// `^0`
    SummaryId {}
    /// `key: value` or `key: [0, 3]`
    SummaryField {
        one key: AnyKey = nth(0);
        one value: SummaryElement = nth(1);
        optional range_end: IntegerLiteral = nth(2);
    }
    /// `readonly ^0`
    SummaryAccess {
        one access: Word = nth(0);
        one id: SummaryId = nth(1);
    }
    /// `(a: 1, ^2)`
    SummaryList {
        many elements: SummaryElement = all_from(0);
    }
    SummaryElement(
        SummaryField | SummaryList | SummaryAccess | SummaryId | String | Word | IntegerLiteral
            => SummaryElementVariant
    ) {}
}
