--TEST--
Callbacks of built-in functions may wait side by side
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

$work = fn($word) => spawn(function () use ($word) {
    $slow = fn($text) => suspend() ?? strtoupper($text);
    $letters = str_split($word);
    array_walk($letters, function (&$letter) use ($slow) { $letter = $slow($letter); });
    return [
        implode($letters),
        preg_replace_callback('/(\w)(\w)/', fn($match) => $slow($match[2]) . $match[1], $word),
        implode(array_map($slow, str_split($word))),
        eval('return $slow($word);'),
    ];
});
show('results', ...array_map(await(...), [$work('abcd'), $work('wxyz')]));
?>
--EXPECT--
results: ["ABCD","BaDc","ABCD","ABCD"] ["WXYZ","XwZy","WXYZ","WXYZ"]
