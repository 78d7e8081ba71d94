const std = @import("std");

/// Inflates an array that was packed with zlib.
export fn unpack(source: [*]const u8, source_size: usize, target: [*]u8, target_size: usize) void {
    var input: std.Io.Reader = .fixed(source[0..source_size]);
    var output: std.Io.Writer = .fixed(target[0..target_size]);
    var inflater: std.compress.flate.Decompress = .init(&input, .zlib, &.{});
    _ = inflater.reader.streamRemaining(&output) catch @trap();
}
