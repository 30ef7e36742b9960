--TEST--
A \Cancellation prints, dumps and exports exactly as an Exception does
--FILE--
<?php
require_once __DIR__ . '/../support/report.inc';

function views($class)
{
    $thrown = new $class('text', 5);
    $views = [(string) $thrown, (string) $thrown, $thrown->getTraceAsString()];
    ob_start();
    var_dump($thrown);
    $views[] = preg_replace('/#\d+ \(/', '(', ob_get_clean());
    array_push($views, print_r($thrown, true), var_export($thrown, true), json_encode($thrown));
    $views[] = json_encode(array_keys((array) $thrown));
    $views[] = json_encode(get_object_vars($thrown));
    // Its private properties go by the name of Error, whose layout it has.
    return str_replace(['Exception', 'Cancellation', 'Error'], 'Root', preg_replace('/string\(\d+\)/', '', $views));
}

[$theirs, $ours] = array_map('views', ['Exception', 'Cancellation']);
show('twice the same', $ours[0] === $ours[1]);
foreach (array_diff_assoc($ours, $theirs) as $index => $view) {
    echo "$view\ninstead of\n$theirs[$index]\n";
}
echo $ours[0];
?>
--EXPECTF--
twice the same: true
Root: text in %s:%d
Stack trace:
#0 [internal function]: views('Root')
#1 %s(%d): array_map('views', Array)
#2 {main}
