// The query language. docs/clients-and-queries/query-language.md describes it.
grammar Sql;

options { caseInsensitive = true; }

script: (createStream ';')* query ';'? EOF;

createStream:
    CREATE STREAM name '(' columnDefinition (',' columnDefinition)* ')'
    WITH '(' setting (',' setting)* ')';
columnDefinition: column=name type=name ('(' sizes+=INTEGER (',' sizes+=INTEGER)? ')')?;
setting: name '=' STRING;

query:
    (WITH stage (',' stage)*)?
    select (unions+=union select)*
    (ORDER BY ordering (',' ordering)*)?
    (LIMIT limit=INTEGER)?;
stage: name AS '(' query ')';
union: UNION ALL?;

select:
    SELECT DISTINCT? item (',' item)*
    FROM table join*
    (WHERE where=expression)?
    (GROUP BY groups+=expression (',' groups+=expression)*)?
    (HAVING having=expression)?
    qualify?;
item: (name '.')? star='*' | expression (AS? name)?;
table: (source=name | '(' query ')') (AS? alias=name)?;
join: (INNER | outer=(LEFT | RIGHT | FULL) OUTER?)? JOIN table ON expression | (CROSS JOIN | ',') table;
qualify:
    QUALIFY function=name '(' ')' OVER
    '(' (PARTITION BY expression (',' expression)*)? ORDER BY ordering (',' ordering)* ')'
    operator=('<=' | '<' | '=') INTEGER;
ordering: expression (ASC | DESC)?;

expression
    : (INTEGER | DECIMAL) # number
    | STRING # text
    | TIMESTAMP STRING # time
    | NULL # null
    | name '(' (star='*' | DISTINCT? expression (',' expression)*)? ')' # call
    | (qualifier=name '.')? column=name # reference
    | '(' expression ')' # nested
    | CASE (WHEN conditions+=expression THEN values+=expression)+ (ELSE otherwise=expression)? END # choice
    | '-' expression # negation
    | expression operator=('*' | '/' | '%') expression # arithmetic
    | expression operator=('+' | '-') expression # arithmetic
    | expression operator=('=' | '<>' | '!=' | '<' | '<=' | '>' | '>=') expression # comparison
    | expression IS NOT? NULL # nullTest
    | expression NOT? BETWEEN bound AND bound # between
    | expression NOT? IN '(' expression (',' expression)* ')' # membership
    | NOT expression # inversion
    | expression operator=AND expression # logic
    | expression operator=OR expression # logic
    ;

// A bound that could be any expression would swallow the AND that follows it.
bound: minus='-'? (INTEGER | DECIMAL) | TIMESTAMP? STRING | (qualifier=name '.')? column=name | '(' expression ')';

name: WORD | QUOTED_WORD | STREAM | TIMESTAMP | PARTITION | IS;

ALL: 'all';
AND: 'and';
AS: 'as';
ASC: 'asc';
BETWEEN: 'between';
BY: 'by';
CASE: 'case';
CREATE: 'create';
CROSS: 'cross';
DESC: 'desc';
DISTINCT: 'distinct';
ELSE: 'else';
END: 'end';
FROM: 'from';
FULL: 'full';
GROUP: 'group';
HAVING: 'having';
IN: 'in';
INNER: 'inner';
IS: 'is';
JOIN: 'join';
LEFT: 'left';
LIMIT: 'limit';
NOT: 'not';
NULL: 'null';
ON: 'on';
OR: 'or';
ORDER: 'order';
OUTER: 'outer';
OVER: 'over';
PARTITION: 'partition';
QUALIFY: 'qualify';
RIGHT: 'right';
SELECT: 'select';
STREAM: 'stream';
THEN: 'then';
TIMESTAMP: 'timestamp';
UNION: 'union';
WHEN: 'when';
WHERE: 'where';
WITH: 'with';

INTEGER: [0-9]+;
DECIMAL: [0-9]+ '.' [0-9]* | '.' [0-9]+;
// Refused. As two tokens, 1e3 would be the number 1 with the name e3.
NUMBER_WITH_LETTERS: (INTEGER | DECIMAL) WORD;
STRING: '\'' (~['\r\n] | '\'\'')* '\'';
WORD: [a-z_] [a-z_0-9]*;
QUOTED_WORD: '"' (~["\r\n] | '""')* '"';

COMMENT: ('--' ~[\r\n]* | '/*' .*? '*/') -> skip;
SPACE: [ \t\r\n\u00A0\uFEFF]+ -> skip;
// Reported by the parser, which knows the line and column.
STRAY: .;
