//! Instantiates a broad part of Zig's standard library: containers, JSON, hashes and formatting.

const std = @import("std");

const Record = struct { name: []const u8, weight: f64, tags: []const u32, parent: ?u16 = null };

pub fn main() !void {
    var arena = std.heap.ArenaAllocator.init(std.heap.page_allocator);
    defer arena.deinit();
    const allocator = arena.allocator();

    const text = "[{\"name\": \"a\", \"weight\": 1.5, \"tags\": [3, 1, 2]}]";
    const records = try std.json.parseFromSliceLeaky([]Record, allocator, text, .{});
    var weights = std.StringHashMap(f64).init(allocator);
    var tags: std.ArrayList(u32) = .empty;
    for (records) |record| {
        try weights.put(record.name, record.weight);
        try tags.appendSlice(allocator, record.tags);
    }
    std.mem.sort(u32, tags.items, {}, std.sort.asc(u32));

    var digest: [32]u8 = undefined;
    std.crypto.hash.sha2.Sha256.hash(text, &digest, .{});
    var power = try std.math.big.int.Managed.initSet(allocator, digest[0]);
    try power.pow(&power, 40);
    const digits = try power.toString(allocator, 10, .lower);
    std.debug.print("{any} {?d} {x} {s}\n", .{ tags.items, weights.get("a"), digest, digits });
}
