--TEST--
I/O inside a built-in function that keeps its state in globals cannot spoil another coroutine's call
--EXTENSIONS--
intl
mbstring
--FILE--
<?php
use function Async\{await_all_or_fail, spawn};

require_once __DIR__ . '/../support/report.inc';

function together($label, ...$tasks)
{
    show($label, ...await_all_or_fail(array_map(spawn(...), $tasks)));
}

class Lazy
{
    public function __construct(public $text, public $pause = 1000) {}
    public function __serialize() { usleep($this->pause); return ['text' => $this->text]; }
    public function __toString() { usleep($this->pause); return $this->text; }
}

$shared = [[new Lazy('loaded')]];
together('serialize', fn() => unserialize(serialize($shared))[0][0]::class, fn() => unserialize(serialize($shared))[0][0]::class);

$sorted = fn($sort, $pause) => function () use ($sort, $pause) {
    $texts = array_map(fn($text) => new Lazy($text, $pause), ['z', 'ä', 'b', 'a']);
    $sort($texts);
    return strtr(implode(array_column($texts, 'text')), ['ä' => 'A']);
};
together(
    'array_multisort',
    $sorted(fn(&$texts) => array_multisort($texts, SORT_ASC, SORT_STRING), 1000),
    $sorted(fn(&$texts) => array_multisort($texts, SORT_DESC, SORT_STRING), 3000),
);
together(
    'Collator',
    $sorted(fn(&$texts) => (new Collator('de'))->sort($texts, Collator::SORT_STRING), 1000),
    $sorted(fn(&$texts) => collator_asort(new Collator('sv'), $texts, Collator::SORT_STRING), 3000),
);

$mark = fn($pause) => fn($match) => usleep($pause) ?? "<$match[0]>";
together(
    'mb_ereg',
    fn() => mb_ereg_replace_callback('[a-c]', $mark(2000), 'aBcAb'),
    fn() => mb_eregi('[a-c]', 'A'),
);
together(
    'preg',
    fn() => preg_replace_callback('/' . str_repeat('(x)?', 40) . 'y/', $mark(10_000), 'y'),
    fn() => preg_replace_callback('/\d/', $mark(30_000), 'a1b2 tail'),
    fn() => usleep(20_000) ?? preg_match('/z/', '.....z'),
);

class SlowSettings
{
    public $context;
    private $text;
    public function stream_open($url) { return (bool) $this->text = substr($url, 7) . "=1\n"; }
    public function stream_read() { usleep(1000); return [$this->text, $this->text = ''][0]; }
    public function stream_eof() { return $this->text === ''; }
    public function stream_stat() { return []; }
    public function stream_set_option() { return false; }
}
stream_wrapper_register('slow', SlowSettings::class);
together('parse_ini_file', fn() => parse_ini_file('slow://a'), fn() => parse_ini_file('slow://b'));
?>
--EXPECT--
serialize: "Lazy" "Lazy"
array_multisort: "abzA" "Azba"
Collator: "aAbz" "abzA"
mb_ereg: "<a>B<c>A<b>" true
preg: "<y>" "a<1>b<2> tail" 1
parse_ini_file: {"a":"1"} {"b":"1"}
