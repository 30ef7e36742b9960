--TEST--
A search on an array of LDAP connections takes its turn on each, and a fatal error in its wait leaves none locked
--EXTENSIONS--
ldap
--FILE--
<?php
require __DIR__ . '/../support/child.inc';

// The server never answers.
$prelude = <<<'PHP'
    $server = listen();
    [$a, $b] = [ldap_connect(address_of($server, 'ldap')), ldap_connect(address_of($server, 'ldap'))];
    $search = fn($links) => spawn(outcome(...), fn() => @ldap_search($links, 'o=test', '(a=b)'));
    $searches = [$search([$a, $b]), $search([$b, $a, $b]), $search($a)];
    delay(50);
    PHP;
run_php($prelude . <<<'PHP'
    show('waiting', ...array_map(fn($search) => !$search->isCompleted(), $searches));
    $searches[1]->cancel();
    ldap_unbind($a);
    show('ended', ...array_map(fn($search) => get_class(await($search)), $searches));
    PHP);
run_php(<<<'PHP'
    $link = ldap_connect('ldapi://' . rawurlencode('/nonexistent/socket'));
    $other = spawn(fn() => @ldap_search([$link], 'o=test', '(a=b)'));
    @ldap_search($link, 'o=test', '(((');
    await($other);
    show('own error', ldap_error($link));
    PHP);
run_php($prelude . 'eval("class A {} class A {}");');
?>
--EXPECTF--
waiting: true true true
ended: "Async\\InputOutputException" "Async\\AsyncCancellation" "Async\\InputOutputException"
status 0
own error: "Bad search filter"
status 0
Fatal error: Cannot %s class A%s
status 255
