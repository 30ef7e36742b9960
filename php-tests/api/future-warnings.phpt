--TEST--
An unused future and an unread error each warn, unless they are ignored
--FILE--
<?php
use Async\{Future, FutureState};
use function Async\{await, await_all};

require_once __DIR__ . '/helpers.inc';

set_error_handler(fn($level, $message) => print('  ' . strtok($message, ';') . "\n"));
$cases = [
    'unused' => fn() => Future::completed(1),
    'unused and failed' => fn() => Future::failed(new Exception('lost')),
    'ignored' => fn() => Future::failed(new Exception('lost'))->ignore(),
    'ignored state' => fn() => [$state = new FutureState(), $state->ignore(), $state->error(new Exception('lost'))],
    'caught' => fn() => Future::failed(new Exception('lost'))->catch(fn() => 1)->await(),
    'end of a chain' => fn() => Future::failed(new Exception('lost'))->map(fn() => 1),
    'member' => fn() => await_all([Future::failed(new Exception('lost'))]),
    'token' => fn() => await(later(1, 1), new Future($state = new FutureState())),
];
foreach ($cases as $label => $case) {
    echo "$label\n";
    $case();
    turns();
}
?>
--EXPECT--
unused
  Future was never used
unused and failed
  Future was never used
  Unhandled exception in Future: lost
ignored
ignored state
caught
end of a chain
  Future was never used
  Unhandled exception in Future: lost
member
token
