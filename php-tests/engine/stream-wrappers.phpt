--TEST--
A user stream wrapper may wait, for the same URL twice and under a constructor that throws warnings
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

class SlowWrapper
{
    public $context;
    private $data = 'content';
    public function stream_open() { delay(1); return true; }
    public function stream_read() { delay(1); [$data, $this->data] = [$this->data, '']; return $data; }
    public function stream_eof() { return $this->data === ''; }
    public function stream_stat() { return []; }
    public function url_stat() { return false; }
}
stream_wrapper_register('slow', SlowWrapper::class);

show('same URL', array_map(await(...), [spawn('file_get_contents', 'slow://a'), spawn('file_get_contents', 'slow://a')]));

$constructing = spawn(fn() => new SplFileObject('slow://b'));
suspend();
attempt('a warning stays a warning', fn() => hex2bin('x'));
show('constructed', await($constructing));
?>
--EXPECTF--
same URL: ["content","content"]

Warning: hex2bin(): %s
a warning stays a warning: false
constructed: SplFileObject
