// The query language. docs/clients-and-queries/query-language.md describes it.
grammar Sql;

options { caseInsensitive = true; }

// Syntax gives this type to the AND of a BETWEEN, which the lower bound would otherwise swallow.
tokens { BETWEEN_AND }

script: ((createStream | createTable) ';')* query emit? ';'? EOF;

createStream:
    CREATE STREAM name '(' columnDefinition (',' columnDefinition)* ')'
    WITH '(' setting (',' setting)* ')';
createTable: CREATE TABLE name '(' tableColumn (',' tableColumn)* (',' PRIMARY KEY '(' keys+=name (',' keys+=name)* ')')? ')';
tableColumn: columnDefinition (PRIMARY KEY)?;
columnDefinition: name type (NOT? NULL)? (PATH STRING)? | name type PATH STRING NOT? NULL;
type: name PRECISION? ('(' sizes+=INTEGER (',' sizes+=INTEGER)? ')')?;
setting: name '=' value=(STRING | QUOTED_WORD);

emit: EMIT EVERY (INTEGER name | NUMBER_WITH_LETTERS) (LIMIT limit=INTEGER)?;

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
    (QUALIFY qualify=expression)?;
item: (name '.')? star='*' | expression (AS? name)?;
table: (source=name | '(' query ')') (AS? alias=name)?;
join: (INNER | outer=(LEFT | RIGHT | FULL) OUTER?)? JOIN table ON expression | (CROSS JOIN | ',') table;
ordering: expression (ASC | DESC)?;

expression
    : (INTEGER | DECIMAL | SCIENTIFIC) # number
    | STRING # text
    | TIMESTAMP STRING # time
    | (TRUE | FALSE) # truth
    | NULL # null
    | CAST '(' expression AS type ')' # cast
    | name '(' (star='*' | DISTINCT? expression (',' expression)* (ORDER BY ordering)?)? ')'
      within? filter? over? # call
    | (qualifier=name '.')? column=name # reference
    | '(' expression ')' # nested
    | CASE subject=expression? (WHEN conditions+=expression THEN values+=expression)+
      (ELSE otherwise=expression)? END # choice
    | expression '::' type # cast
    | '-' expression # negation
    | expression operator=('*' | '/' | '%') expression # arithmetic
    | expression operator=('+' | '-') expression # arithmetic
    | expression NOT? BETWEEN expression BETWEEN_AND expression # between
    | expression NOT? IN '(' expression (',' expression)* ')' # membership
    | expression NOT? LIKE pattern=STRING (ESCAPE escape=STRING)? # like
    | expression operator=('=' | '==' | '<>' | '!=' | '<' | '<=' | '>' | '>=') expression # comparison
    | expression IS NOT? (NULL | TRUE | FALSE) # test
    | expression IS NOT? DISTINCT FROM expression # distinction
    | NOT expression # inversion
    | expression operator=AND expression # logic
    | expression operator=OR expression # logic
    ;
within: WITHIN GROUP '(' ORDER BY ordering ')';
filter: FILTER '(' WHERE expression ')';
over: OVER '(' (PARTITION BY expression (',' expression)*)? (ORDER BY ordering (',' ordering)*)? ')';

name
    : WORD | QUOTED_WORD | CAST | EMIT | ESCAPE | EVERY | FALSE | FILTER | IS | LIKE | PARTITION | PATH | PRECISION
    | KEY | PRIMARY | STREAM | TABLE | TIMESTAMP | TRUE | WITHIN
    ;

ALL: 'all';
AND: 'and';
AS: 'as';
ASC: 'asc';
BETWEEN: 'between';
BY: 'by';
CASE: 'case';
CAST: 'cast';
CREATE: 'create';
CROSS: 'cross';
DESC: 'desc';
DISTINCT: 'distinct';
ELSE: 'else';
EMIT: 'emit';
END: 'end';
ESCAPE: 'escape';
EVERY: 'every';
FALSE: 'false';
FILTER: 'filter';
FROM: 'from';
FULL: 'full';
GROUP: 'group';
HAVING: 'having';
IN: 'in';
INNER: 'inner';
IS: 'is';
JOIN: 'join';
KEY: 'key';
LEFT: 'left';
LIKE: 'like';
LIMIT: 'limit';
NOT: 'not';
NULL: 'null';
ON: 'on';
OR: 'or';
ORDER: 'order';
OUTER: 'outer';
OVER: 'over';
PARTITION: 'partition';
PATH: 'path';
PRECISION: 'precision';
PRIMARY: 'primary';
QUALIFY: 'qualify';
RIGHT: 'right';
SELECT: 'select';
STREAM: 'stream';
TABLE: 'table';
THEN: 'then';
TIMESTAMP: 'timestamp';
TRUE: 'true';
UNION: 'union';
WHEN: 'when';
WHERE: 'where';
WITH: 'with';
WITHIN: 'within';

INTEGER: [0-9]+;
DECIMAL: [0-9]+ '.' [0-9]* | '.' [0-9]+;
SCIENTIFIC: (INTEGER | DECIMAL) 'e' [+-]? INTEGER;
// Refused, but for a pace. As two tokens, 0x1F would be the number 0 with the name x1F.
NUMBER_WITH_LETTERS: (INTEGER | DECIMAL) WORD;
STRING: '\'' (~['\r\n] | '\'\'')* '\'';
WORD: [a-z_] [a-z_0-9]*;
QUOTED_WORD: '"' (~["\r\n] | '""')* '"';

COMMENT: ('--' ~[\r\n]* | '/*' .*? '*/') -> skip;
SPACE: [ \t\r\n\u00A0\uFEFF]+ -> skip;
// Reported by the parser, which knows the line and column.
STRAY: .;
