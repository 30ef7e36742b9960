--TEST--
A subclass of \Cancellation overrides and reaches its properties like any exception
--FILE--
<?php
require_once __DIR__ . '/../support/report.inc';

class Preset extends Async\AsyncCancellation
{
    protected $message = 'preset';
    protected $code = 7;
}
class Custom extends Cancellation implements JsonSerializable
{
    public function __construct(public readonly string $who)
    {
        parent::__construct("stopped by $who", code: 3);
        $this->message .= '!';
        $this->line = 99;
    }
    public function jsonSerialize(): mixed { return [$this->message, $this->code, $this->file === __FILE__]; }
    public function __toString(): string { return 'custom ' . strtok(parent::__toString(), "\n"); }
}

$preset = new Preset();
show('preset', $preset->getMessage(), $preset->getCode(), $preset->getLine() === __LINE__ - 1);
$custom = new Custom('me');
show('custom', json_encode($custom), $custom->getLine(), $custom->who);
echo $custom, "\n";
show('anonymous', (new class ('text') extends Preset {})->getMessage());
attempt('protected', fn() => $custom->message);
attempt('clone', fn() => clone $custom);
attempt('bad argument', fn() => new Cancellation([]));
?>
--EXPECTF--
preset: "preset" 7 true
custom: "[\"stopped by me!\",3,true]" 99 "me"
custom Custom: stopped by me! in %s:99
anonymous: "text"
protected: Error(Cannot access protected property Custom::$message)
clone: Error(Trying to clone an uncloneable object of class Custom)
bad argument: TypeError(%s::__construct(): Argument #1 ($message) must be of type string, array given)
