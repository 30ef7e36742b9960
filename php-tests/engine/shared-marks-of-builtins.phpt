--TEST--
I/O inside serialize() and array_multisort() cannot spoil another coroutine's call
--FILE--
<?php
use function Async\{await_all_or_fail, spawn};

class Lazy
{
    public function __construct(public $text) {}
    public function __serialize() { usleep(1000); return [$this->text]; }
    public function __toString() { usleep(1000); return $this->text; }
}

$shared = [[new Lazy('loaded')]];
echo implode("\n", await_all_or_fail([spawn(serialize(...), $shared), spawn(serialize(...), $shared)])), "\n";

$sort = function ($order) {
    $texts = array_map(fn($text) => new Lazy($text), ['b', 'd', 'a', 'c']);
    array_multisort($texts, $order, SORT_STRING);
    return implode(array_column($texts, 'text'));
};
echo implode(' ', await_all_or_fail([spawn($sort, SORT_ASC), spawn($sort, SORT_DESC)])), "\n";
?>
--EXPECT--
a:1:{i:0;a:1:{i:0;O:4:"Lazy":1:{i:0;s:6:"loaded";}}}
a:1:{i:0;a:1:{i:0;O:4:"Lazy":1:{i:0;s:6:"loaded";}}}
abcd dcba
