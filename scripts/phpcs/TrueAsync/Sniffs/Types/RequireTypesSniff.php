<?php

declare(strict_types=1);

namespace TrueAsync\Sniffs\Types;

use PHP_CodeSniffer\Files\File;
use PHP_CodeSniffer\Sniffs\Sniff;
use PHP_CodeSniffer\Util\Tokens;

/** Requires a type on every parameter, result and property. PHP_CodeSniffer has no such rule of its own. */
final class RequireTypesSniff implements Sniff
{
    /** @return list<int|string> */
    public function register(): array
    {
        return [T_FUNCTION, T_CLOSURE, T_FN, T_VARIABLE];
    }

    public function process(File $phpcsFile, mixed $stackPtr): void
    {
        if ($phpcsFile->getTokens()[$stackPtr]['code'] === T_VARIABLE) {
            $this->checkProperty($phpcsFile, $stackPtr);
        } else {
            $this->checkFunction($phpcsFile, $stackPtr);
        }
    }

    private function checkFunction(File $file, int $position): void
    {
        foreach ($file->getMethodParameters($position) as $parameter) {
            if ($parameter['type_hint'] === '') {
                $file->addError('Parameter %s has no type', $parameter['token'], 'Parameter', [$parameter['name']]);
            }
        }
        $name = $file->getTokens()[$position]['code'] === T_FUNCTION ? $file->getDeclarationName($position) : null;
        if (!in_array($name, ['__construct', '__destruct'], true) && !$this->hasReturnType($file, $position)) {
            $file->addError('The function has no return type', $position, 'Result');
        }
    }

    /** Looks for the colon, because PHP_CodeSniffer 3.7 overlooks the type `true`. */
    private function hasReturnType(File $file, int $position): bool
    {
        $tokens = $file->getTokens();
        $start = $tokens[$position]['parenthesis_closer'];
        $end = $tokens[$position]['scope_opener'] ?? $file->findNext(T_SEMICOLON, $start);
        return str_contains($file->getTokensAsString($start, $end - $start), ':');
    }

    private function checkProperty(File $file, int $position): void
    {
        $token = $file->getTokens()[$position];
        $owner = array_key_last($token['conditions']);
        $isProperty = in_array(end($token['conditions']), Tokens::$ooScopeTokens, true)
            && (array_key_last($token['nested_parenthesis'] ?? []) ?? 0) < $owner;
        if ($isProperty && $file->getMemberProperties($position)['type'] === '') {
            $file->addError('Property %s has no type', $position, 'Property', [$token['content']]);
        }
    }
}
