--TEST--
The await_* functions keep keys, and order results and errors as asked
--FILE--
<?php
use function Async\{await_all, await_all_or_fail, await_any_of, await_any_of_or_fail, await_any_or_fail, await_first_success};

require_once __DIR__ . '/helpers.inc';

$mixed = fn() => ['slow' => later(8, 'S'), 'bad' => later(4, new Exception('B')), 'worse' => later(2, new Exception('W')), 7 => later(6, 'F')];
$good = fn() => ['a' => later(6, 1), 'b' => later(2, 2), 'c' => later(4, 3)];
foreach (['array' => fn($members) => $members, 'generator' => fn($members) => yield from $members] as $kind => $as) {
    ob_start();
    show('any', await_any_or_fail($as($good())));
    attempt('any fails', fn() => await_any_or_fail($as($mixed())));
    show('first success', plain(await_first_success($as($mixed()))));
    show('no success', plain(await_first_success($as([later(1, new Exception('X'))]))));
    show('all', await_all_or_fail($as($good())), await_all_or_fail($as($good()), preserveKeyOrder: false));
    attempt('all fails', fn() => await_all_or_fail($as($mixed())));
    show('collected', plain(await_all($as($mixed()))));
    show('filled', await_all($as($mixed()), fillNull: true)[0]);
    show('two', await_any_of_or_fail(2, $as($good())), plain(await_any_of(1, $as($mixed()))));
    show('too many', await_any_of_or_fail(9, $as($good())), await_any_of(9, $as($good())));
    show('zero', await_any_of_or_fail(0, $as($good())), await_any_of(0, $as($good())));
    show('empty', await_any_or_fail($as([])), await_first_success($as([])), await_all_or_fail($as([])), await_all($as([])));
    $outputs[$kind] = ob_get_clean();
}
echo implode("but with a generator:\n", array_unique($outputs));
$twice = later(1, 'same');
show('a member twice, and a null', await_all_or_fail([$twice, null, $twice]));
$cancelled = later(1, 'never');
$cancelled->cancel();
show('a cancelled member', plain(await_all([$cancelled])));
?>
--EXPECT--
any: 2
any fails: Exception(W)
first success: ["F",{"worse":"!W","bad":"!B"}]
no success: [null,["!X"]]
all: {"a":1,"b":2,"c":3} {"b":2,"c":3,"a":1}
all fails: Exception(W)
collected: [{"slow":"S","7":"F"},{"worse":"!W","bad":"!B"}]
filled: {"slow":"S","bad":null,"worse":null,"7":"F"}
two: {"b":2,"c":3} [{"7":"F"},{"worse":"!W","bad":"!B"}]
too many: {"a":1,"b":2,"c":3} [{"a":1,"b":2,"c":3},[]]
zero: [] [{"a":1,"b":2,"c":3},[]]
empty: null [null,[]] [] [[],[]]
a member twice, and a null: {"0":"same","2":"same"}
a cancelled member: [[],["!Coroutine cancelled"]]
