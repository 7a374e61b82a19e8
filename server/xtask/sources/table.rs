//! One very large static. rustc writes it as a struct with a field for each part of each entry.

pub static TABLE: [(&str, u32); 80_000] = {
    let mut table = [("", 0); 80_000];
    let mut index = 0;
    while index < table.len() {
        table[index] = (["north", "east", "south", "west"][index % 4], index as u32 * 40_503);
        index += 1;
    }
    table
};
