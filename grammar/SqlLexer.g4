// The tokens of Spark SQL.
//
// The lexer reads ASCII: src/syntax/tokens.cpp shows it a Unicode space as spaces, and any other byte above 127 as
// DEL. Keywords are lexed as WORD, and src/syntax/keywords.cpp then gives them their types, whatever their case.
lexer grammar SqlLexer;

// Each keyword is spelt as its name, without a trailing underscore.
tokens {
  AGGREGATE, ALL, ANALYZE, AND, ANTI, ANY, ARRAY, AS, ASC, BETWEEN, BOTH, BY, CASE, CAST, CLUSTER, COLLATE, COMMENT,
  CREATE, CROSS, CUBE, CURRENT, DECLARE, DEFAULT, DESC, DESCRIBE, DETERMINISTIC, DISTINCT, DISTRIBUTE, DIV, DROP, ELSE, END,
  ESCAPE, EXCEPT, EXCLUDE, EXISTS, EXPLAIN, EXTEND, EXTENDED, FALSE_, FILTER, FIRST, FOLLOWING, FOR, FORMATTED, FROM,
  FULL, FUNCTION, FUNCTIONS, GROUP, GROUPING, HAVING, IF, IGNORE, ILIKE, IN, INCLUDE, INNER, INSERT, INTERSECT,
  INTERVAL, INTO, IS, JOIN, LANGUAGE, LAST, LATERAL, LEADING, LEFT, LIKE, LIMIT, LOCATION, MAP, MINUS, NATURAL, NOT,
  NULLS, NULL_, OFFSET, ON, OPTIONS, OR, ORDER, OUTER, OVER, OVERWRITE, PARTITION, PIVOT, PLACING, PRECEDING, PURGE,
  QUERY, RANGE, RECURSIVE, REGEXP, REPEATABLE, REPLACE, RESET, RESPECT, RETURN, RETURNS, RIGHT, RLIKE, ROLLUP, ROW,
  ROWS, SELECT, SEMI, SET, SETS, SHOW, SOME, SORT, SQL, STRUCT, TABLE, TABLES, TABLESAMPLE, TEMP, TEMPORARY, THEN,
  TIME, TO, TRAILING, TRUE_, TRY_CAST, UNION, UNKNOWN, UNPIVOT, USING, VALUES, VAR, VARIABLE, VIEW, WHEN, WHERE,
  WINDOW, WITH, WITHIN, WITHOUT, ZONE,
  // YEAR, DAYS and the like, where they belong to an interval.
  INTERVAL_UNIT,
  // An IN that no list follows.
  BARE_IN,
  // A USING that a list follows.
  JOIN_USING,
  // A parenthesis around a query.
  QUERY_OPEN
}

OPEN          : '(';
CLOSE         : ')';
OPEN_BRACKET  : '[';
CLOSE_BRACKET : ']';
COMMA         : ',';
DOT           : '.';
SEMICOLON     : ';';
COLON         : ':';
DOUBLE_COLON  : '::';
ARROW         : '->';
FAT_ARROW     : '=>';
BANG          : '!';
TILDE         : '~';
PLUS          : '+';
DASH          : '-';
STAR          : '*';
SLASH         : '/';
PERCENT       : '%';
AMPERSAND     : '&';
CARET         : '^';
BAR           : '|';
DOUBLE_BAR    : '||';
PIPE          : '|>';
SHIFT_LEFT    : '<<';
EQUAL         : '=';
LESS          : '<';
GREATER       : '>';
DIAMOND       : '<>';
COMPARISON    : '==' | '!=' | '<=' | '>=' | '<=>' | '!<' | '!>';

NUMBER : DIGIT+ [lLsSyY] | (DIGIT+ ('.' DIGIT*)? | '.' DIGIT+) ([eE] [+-]? DIGIT+)? ([dDfF] | [bB] [dD])?;

STRING
  : '\'' (~['\\] | '\\' . | '\'\'')* '\''
  | '"' (~["\\] | '\\' . | '""')* '"'
  | [rR] '\'' ~'\''* '\''
  | [rR] '"' ~'"'* '"'
  ;

WORD        : [a-zA-Z0-9_\u007F]+;
QUOTED_WORD : '`' (~'`' | '``')* '`';

SPACE        : [ \t\n\f\r\u000B]+ -> skip;
LINE_COMMENT : '--' ('\\\n' | ~[\r\n])* -> skip;
// A hint only tunes a plan, so it is a comment too.
OPEN_COMMENT : '/*' -> skip, pushMode(IN_COMMENT);

UNCLOSED_QUOTE : ['"`];
STRAY          : .;

fragment DIGIT : [0-9];

// Comments nest, but a hint inside one opens nothing.
mode IN_COMMENT;

INNER_COMMENT : '/*' -> skip, pushMode(IN_COMMENT);
CLOSE_COMMENT : '*/' -> skip, popMode;
COMMENT_TEXT  : (~[*/]+ | '/*+' | .) -> skip;
