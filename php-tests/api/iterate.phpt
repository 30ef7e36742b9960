--TEST--
iterate() visits each item once, within its limit, until a callback returns false
--FILE--
<?php
use function Async\iterate;

require_once __DIR__ . '/helpers.inc';

foreach ([1, 3, 0] as $limit) {
    [$running, $most, $seen] = [0, 0, []];
    $source = (function () {
        foreach (range('a', 'f') as $value => $key) {
            yield $key => after(1, $value);
        }
    })();
    iterate($source, function ($value, $key) use (&$running, &$most, &$seen) {
        $most = max($most, ++$running);
        $seen[$key] = after(50, $value);
        $running--;
    }, $limit);
    show("limit $limit", $most, $seen);
}
iterate([], fn() => print("never\n"));
iterate([null, 0, false, true], function ($item) {
    show('item', $item);
    return $item;
});
?>
--EXPECT--
limit 1: 1 {"a":0,"b":1,"c":2,"d":3,"e":4,"f":5}
limit 3: 3 {"a":0,"b":1,"c":2,"d":3,"e":4,"f":5}
limit 0: 6 {"a":0,"b":1,"c":2,"d":3,"e":4,"f":5}
item: null
item: 0
item: false
