--TEST--
Work spawned by the last output handler is refused or reported, never dropped in silence
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';

foreach (['', 'await(spawn(fn() => 1));'] as $start) {
    [$output] = capture_php($start . <<<'PHP'
        ob_start(function () {
            try {
                spawn(fn() => fwrite(STDERR, 'ran'));
            } catch (Async\AsyncException) {
                return 'refused';
            }
            return '';
        });
        PHP);
    show('accounted for', preg_match('/ran|refused|too late/', $output));
}
?>
--EXPECT--
accounted for: 1
accounted for: 1
