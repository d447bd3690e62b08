// The part of Spark SQL that iskra runs.
//
// No decision looks past a nested expression, which keeps parsing linear. So some rules take more than Spark does,
// and src/syntax refuses the rest. That code reads the labels: the parser builds no lists of children.
parser grammar SqlParser;

options { tokenVocab = SqlLexer; }

wholeStatement  : body=statement ';'* EOF;
wholeExpression : body=item ';'* EOF;
wholeType       : (single=dataType | columns=fieldList) EOF;

// Statements

statement
  : rows=query inserts+=insert*
  | table=createTable
  | space=createSchema
  | function=createFunction
  | change=alter
  | removal=drop
  | variable=declare
  | setting=set
  | inspection=describe
  | listing=show
  | upkeep=maintain
  | EXPLAIN detail=(ANALYZE | EXTENDED | FORMATTED)? explained=query
  | TRUNCATE TABLE emptied=qualifiedName part=partitionSpec?
  | (USE (schemaWord | catalog=CATALOG)? | SET catalog=CATALOG) used=qualifiedName
  | COMMENT ON (TABLE commented=qualifiedName | schemaWord commentedSchema=qualifiedName) IS (STRING | NULL_)
  // The word is IMMEDIATE.
  | EXECUTE immediate=WORD code=expression (INTO targets+=qualifiedName (',' targets+=qualifiedName)*)?
    ((USING | JOIN_USING) arguments+=item (',' arguments+=item)*)?
  ;

schemaWord : SCHEMA | DATABASE | NAMESPACE;

createSchema : CREATE (schemaWord | catalog=CATALOG) (IF NOT keep=EXISTS)? target=qualifiedName (COMMENT STRING | LOCATION STRING | WITH (PROPERTIES | WORD) properties)*;

createTable
  : (CREATE (OR replace=REPLACE)? | replace=REPLACE) global=GLOBAL? temporary=(TEMP | TEMPORARY)? EXTERNAL? kind=(TABLE | VIEW)
    (IF NOT keep=EXISTS)? target=qualifiedName (LIKE model=qualifiedName | '(' definitions=columnList ')')?
    (USING format=qualifiedName)?
    ( OPTIONS settings=properties | TBLPROPERTIES tags=properties | LOCATION location=STRING | COMMENT remark=STRING
    | PARTITIONED BY '(' partitions=columnList ')' | CLUSTER BY clusters=nameList
    | CLUSTERED BY clusters=nameList (WORD BY '(' sortKeys ')')? INTO NUMBER WORD  // SORTED and BUCKETS
    )*
    (AS? rows=query)?
  ;

columnList : members+=columnSpec (',' members+=columnSpec)*;
columnSpec : label=word declared=dataType? (required=NOT NULL_ | DEFAULT fallback=expression | COMMENT remark=STRING)*;

properties : '(' members+=property (',' members+=property)* ')';
property   : (key=qualifiedName | quotedKey=STRING) ('='? content=(STRING | NUMBER | TRUE_ | FALSE_))?;

partitionSpec  : PARTITION '(' members+=partitionValue (',' members+=partitionValue)* ')';
partitionValue : label=word ('=' content=expression)?;

// The words are CONTAINS SQL and READS SQL DATA.
createFunction
  : CREATE (OR replace=REPLACE)? temporary=(TEMP | TEMPORARY)? FUNCTION (IF NOT keep=EXISTS)? target=qualifiedName
    '(' parameters=columnList? ')' (RETURNS (givesRows=TABLE ('(' columns=fieldList ')')? | result=dataType))?
    (LANGUAGE SQL | NOT? DETERMINISTIC | COMMENT STRING | words+=WORD SQL words+=WORD??)* RETURN (rows=query | body=expression)
  ;

// The word is TYPE.
alter
  : ALTER schemaWord space=qualifiedName SET (PROPERTIES | WORD) properties
  | ALTER kind=(TABLE | VIEW) target=qualifiedName
    ( ADD (COLUMN | COLUMNS) ('(' added=columnList ')' | added=columnList)
    | action=DROP (COLUMN | COLUMNS) (IF lenient=EXISTS)? (dropped=nameList | lone=word)
    | action=RENAME COLUMN lone=word TO newLabel=word
    | (ALTER | CHANGE) COLUMN? changed=word
      (typeWord=WORD declared=dataType | COMMENT remark=STRING | action=(SET | DROP) (required=NOT NULL_ | DEFAULT fallback=expression?))
    | action=ADD (IF NOT lenient=EXISTS)? parts+=partitionSpec+
    | action=DROP (IF lenient=EXISTS)? parts+=partitionSpec (',' parts+=partitionSpec)* PURGE?
    | parts+=partitionSpec action=RENAME TO parts+=partitionSpec
    | RENAME TO newName=qualifiedName
    | action=(SET | UNSET) TBLPROPERTIES (IF EXISTS)? tags=properties
    | AS rows=query
    )
  ;

drop
  : DROP temporary=(TEMP | TEMPORARY)? kind=(TABLE | VIEW | FUNCTION | VAR | VARIABLE | SCHEMA | DATABASE | NAMESPACE)
    (IF lenient=EXISTS)? target=qualifiedName (PURGE | RESTRICT | cascade=CASCADE)?
  ;

declare
  : DECLARE (OR replace=REPLACE)? (VAR | VARIABLE)? targets+=qualifiedName (',' targets+=qualifiedName)* declared=dataType?
    ((DEFAULT | '=') initial=expression)?
  ;

assignments : targets+=qualifiedName '=' contents+=expression (',' targets+=qualifiedName '=' contents+=expression)*;

set
  : SET TIME ZONE zone=expression
  | SET (VAR | VARIABLE) changes=assignments
  | SET (VAR | VARIABLE) '(' targets+=qualifiedName (',' targets+=qualifiedName)* ')' '=' QUERY_OPEN rows=query ')'
  | (SET | RESET) (first=~(TIME | VAR | VARIABLE | ';') ~';'*)?
  ;

describe
  : (DESC | DESCRIBE)
    ( FUNCTION EXTENDED? (routine=qualifiedName | function=~';')
    | TABLE? detail=(EXTENDED | FORMATTED)? table=qualifiedName label=word?
    | QUERY? rows=query
    )
  ;

// Without a keyword, the word is SCHEMAS, DATABASES, NAMESPACES or VIEWS.
show
  : SHOW CURRENT objects=(SCHEMA | DATABASE | NAMESPACE)
  | SHOW objects=PARTITIONS target=qualifiedName part=partitionSpec?
  | SHOW objects=TBLPROPERTIES target=qualifiedName key=properties?
  | SHOW (scope=WORD? objects=FUNCTIONS | objects=(TABLES | COLUMNS | WORD)) ((FROM | BARE_IN) target=qualifiedName)?
    (LIKE? pattern=(STRING | WORD))?
  ;

// The words are LAZY, COMPUTE STATISTICS, NOSCAN, ZORDER, RETAIN, HOURS and DRY RUN.
maintain
  : CACHE words+=WORD? TABLE target=qualifiedName (OPTIONS properties)? (AS? rows=query)?
  | UNCACHE TABLE (IF lenient=EXISTS)? target=qualifiedName
  | CLEAR CACHE
  | REFRESH TABLE? target=qualifiedName
  | MSCK? REPAIR TABLE target=qualifiedName
  | ANALYZE TABLE target=qualifiedName partitionSpec? words+=WORD words+=WORD
    (words+=WORD | FOR words+=WORD COLUMNS | FOR COLUMNS labels+=word (',' labels+=word)*)?
  | OPTIMIZE target=qualifiedName (WHERE expression)? (words+=WORD BY (keys=nameList | labels+=word (',' labels+=word)*))?
  | VACUUM target=qualifiedName (words+=WORD NUMBER words+=WORD)? (words+=WORD words+=WORD)?
  ;

// Statements that change rows. They are part of `query`, since WITH may stand before both.

modification
  : insertion=insert
  | UPDATE target=qualifiedName as=tableAlias? SET changes=assignments (WHERE condition=expression)?
  | DELETE FROM target=qualifiedName as=tableAlias? (WHERE condition=expression)?
  | MERGE INTO target=qualifiedName as=tableAlias? (USING | JOIN_USING) source=relation ON condition=expression branches+=mergeClause+
  ;

// The words are LOCAL and NAME.
insert
  : INSERT OVERWRITE local=WORD? DIRECTORY path=STRING? USING format=qualifiedName (OPTIONS settings=properties)? rows=query
  | INSERT how=(INTO | OVERWRITE) TABLE? target=qualifiedName (part=partitionSpec (IF NOT keep=EXISTS)?)?
    (columnNames=nameList | BY byName=WORD | REPLACE WHERE condition=expression)? rows=query
  ;

// The word is SOURCE or TARGET.
mergeClause
  : WHEN negation=NOT? MATCHED (BY side=WORD)? (AND condition=expression)? THEN
    ( action=DELETE
    | action=UPDATE SET ('*' | changes=assignments)
    | action=INSERT ('*' | '(' targets+=qualifiedName (',' targets+=qualifiedName)* ')' VALUES '(' contents=expressionList ')')
    )
  ;

// Queries

query
  : (WITH recursive=RECURSIVE? named+=namedQuery (',' named+=namedQuery)*)?
    (body=queryBody clauses=organization | change=modification)
  ;

organization
  : (ORDER BY order=sortKeys)? (CLUSTER BY cluster=expressionList)? (DISTRIBUTE BY distribution=expressionList)?
    (SORT BY sort=sortKeys)? (WINDOW windows=namedWindows)? (LIMIT limit=expression)? (OFFSET offset=expression)?
  ;

// The words are MAX RECURSION LEVEL.
namedQuery
  : label=name columnNames=nameList? (words+=WORD words+=WORD words+=WORD levels=NUMBER)? AS?
    ('(' | QUERY_OPEN) rows=query ')'
  ;

queryBody
  : left=queryBody op=INTERSECT quantifier=(ALL | DISTINCT)? right=queryBody
  | left=queryBody op=(UNION | EXCEPT | MINUS) quantifier=(ALL | DISTINCT)? right=queryBody
  | left=queryBody '|>' step=pipeStep
  | primaryQuery=queryPrimary
  ;

queryPrimary
  : selection=select
  | FROM source=from selection=select?
  | TABLE table=qualifiedName
  | rows=inlineRows as=tableAlias?
  | ('(' | QUERY_OPEN) inner=query ')'
  ;

pipeStep
  : selection=select
  | EXTEND items+=item (',' items+=item)*
  | SET targets+=qualifiedName '=' contents+=expression (',' targets+=qualifiedName '=' contents+=expression)*
  | DROP targets+=qualifiedName (',' targets+=qualifiedName)*
  | AS label=word
  | WHERE condition=expression
  | AGGREGATE (items+=item (',' items+=item)*)??
    (GROUP BY keys+=item (',' keys+=item)* (WITH with=(ROLLUP | CUBE) | sets=groupingSets)?)?
  | link=extension
  | sampling=sample
  | op=(UNION | INTERSECT | EXCEPT | MINUS) quantifier=(ALL | DISTINCT)? right=queryPrimary
  | clauses=organization
  ;

select
  : SELECT quantifier=(ALL | DISTINCT)? items+=item (',' items+=item)* (FROM source=from)?
    (WHERE where=expression)? (GROUP BY groups=groupBy)? (HAVING having=expression)? (WINDOW windows=namedWindows)?
    (QUALIFY qualify=expression)?
  ;

// ROLLUP (...) and CUBE (...) are read as calls.
groupBy : members+=groupingElement (',' members+=groupingElement)* (WITH with=(ROLLUP | CUBE) | sets=groupingSets)?;

groupingElement : sets=groupingSets | '(' ')' | content=expression;
groupingSets    : GROUPING SETS '(' members+=groupingElement (',' members+=groupingElement)* ')';

from     : LATERAL? first=relation steps+=fromStep*;
fromStep : ',' lateral=LATERAL? right=relation | link=extension | view=lateralView;

extension
  : natural=NATURAL? side=(INNER | CROSS | LEFT | RIGHT | FULL)? (outer=OUTER | filter=(SEMI | ANTI))? JOIN
    lateral=LATERAL? right=relation (ON condition=expression | JOIN_USING keys=nameList)?
  | turn=pivot
  | unturn=unpivot
  ;

relation
  : ( rows=inlineRows
    | function=tableFunction
    | (table=qualifiedName | QUERY_OPEN inner=query ')' | '(' joined=from ')') sampling=sample?
    ) as=tableAlias?
  ;

inlineRows    : VALUES rows=expressionList;
tableFunction : (qualifiers+=plainName '.')* function=plainName '(' (arguments+=argument (',' arguments+=argument)*)? ')';
tableAlias    : (AS label=word | bareLabel=plainName) columnNames=nameList? | AS columnNames=nameList;

// The words are PERCENT, or BUCKET and OUT OF.
sample
  : TABLESAMPLE '('
    (part=NUMBER words+=WORD | words+=WORD part=NUMBER words+=WORD words+=WORD whole=NUMBER | rows=expression ROWS) ')'
    (REPEATABLE '(' sign='-'? seed=NUMBER ')')?
  ;

lateralView
  : LATERAL VIEW outer=OUTER? function=tableFunction label=plainName?
    ((AS first=word | bareFirst=plainName) (',' rest+=word)*)?
  ;

pivot
  : PIVOT '(' aggregates+=item (',' aggregates+=item)* FOR (key=word | keys=nameList)
    IN '(' members+=item (',' members+=item)* ')' ')'
  ;

unpivot
  : UNPIVOT (nulls=(INCLUDE | EXCLUDE) NULLS)?
    '(' (content=word | contents=nameList) FOR label=word IN '(' sets+=unpivotSet (',' sets+=unpivotSet)* ')' ')'
    as=tableAlias?
  ;

unpivotSet : (columns+=qualifiedName | '(' columns+=qualifiedName (',' columns+=qualifiedName)* ')') (AS? label=word)?;

namedWindows : labels+=name AS definitions+=window (',' labels+=name AS definitions+=window)*;

// Expressions. Within a rule, an earlier operator binds more tightly.

item : content=expression as=alias?;

alias : AS label=word | AS labels=nameList | bareLabel=plainName;

expression
  : op=(NOT | '!') right=expression
  | left=expression op=AND right=expression
  | left=expression op=OR right=expression
  | (variables+=name | '(' variables+=name (',' variables+=name)+ ')') op='->' right=expression
  | subject=value test=predicate?
  ;

predicate
  : negation=NOT? kind=BETWEEN operand=value AND upper=value
  | negation=NOT? kind=IN ('(' list=expressionList | QUERY_OPEN rows=query) ')'
  | negation=NOT? kind=(LIKE | ILIKE) quantifier=(ANY | SOME | ALL) '(' list=expressionList ')'
  | negation=NOT? kind=(LIKE | ILIKE) operand=value (ESCAPE escape=STRING)?
  | negation=NOT? kind=(RLIKE | REGEXP) operand=value
  | IS negation=NOT? kind=(NULL_ | UNKNOWN | TRUE_ | FALSE_)
  | IS negation=NOT? kind=DISTINCT FROM operand=value
  ;

value
  : op=('-' | '+' | '~') right=value
  | left=value op=('*' | '/' | '%' | DIV) right=value
  | left=value op=('+' | '-' | '||') right=value
  | left=value (op='<<' | op='>' '>' '>'?) right=value  // `>>` is two tokens, since it also ends two types
  | left=value op='&' right=value
  | left=value op='^' right=value
  | left=value op='|' right=value
  | left=value op=('=' | '<' | '>' | '<>' | COMPARISON) right=value
  | base=primary suffixes+=suffix*
  ;

// After a colon, members and subscripts are the steps of a path into a VARIANT.
suffix
  : colon=':'? '[' index=expression ']'
  | (colon=':' | '.') member=word
  | '.' all=star
  | '::' target=dataType
  | COLLATE collation=qualifiedName
  ;

primary
  : constant=literal
  | function=call
  | column=name
  | all=star
  | choice=caseWhen
  | (CAST | TRY_CAST) '(' operand=expression AS target=dataType ')'
  | '(' items+=item (',' items+=item)* ')'
  | exists=EXISTS? QUERY_OPEN rows=query ')'
  | ':' marker=word
  ;

literal
  : NULL_ | TRUE_ | FALSE_ | NUMBER
  | INTERVAL parts+=intervalPart+
  | prefix=plainName? pieces+=STRING+
  ;

intervalPart : sign=('+' | '-')? amount=(NUMBER | STRING) unit=INTERVAL_UNIT (TO lastUnit=INTERVAL_UNIT)?;

star : '*' (EXCEPT '(' excluded+=qualifiedName (',' excluded+=qualifiedName)* ')')?;

caseWhen : CASE subject=expression? (WHEN branches+=expression THEN branches+=expression)+ (ELSE branches+=expression)? END;

// The words between arguments are those of substring, overlay, extract, position and trim.
call
  : (qualifiers+=name '.')* function=name '(' quantifier=(ALL | DISTINCT)? side=(BOTH | LEADING | TRAILING)? separators+=FROM?
    (arguments+=argument (separators+=(',' | FROM | FOR | PLACING | BARE_IN) arguments+=argument)*)?
    (nulls=(IGNORE | RESPECT) NULLS)? ')'
    (WITHIN GROUP '(' ORDER BY order=sortKeys ')')? (FILTER '(' WHERE filter=expression ')')?
    (nulls=(IGNORE | RESPECT) NULLS)? (OVER over=window)?
  ;

argument : (key=name '=>')? content=expression as=alias?;

window
  : reference=plainName
  | '(' reference=plainName ')'
  | '(' ((PARTITION | DISTRIBUTE) BY partition=expressionList)? ((ORDER | SORT) BY order=sortKeys)?
    (unit=(ROWS | RANGE) (lower=frameBound | BETWEEN lower=frameBound AND upper=frameBound))? ')'
  ;

frameBound : CURRENT ROW | offset=value direction=(PRECEDING | FOLLOWING);

sortKeys : keys+=sortKey (',' keys+=sortKey)*;
sortKey  : content=expression direction=(ASC | DESC)? (NULLS nulls=(FIRST | LAST))?;

expressionList : members+=expression (',' members+=expression)*;

// Types

dataType
  : ARRAY '<' arguments+=dataType '>'
  | MAP '<' arguments+=dataType ',' arguments+=dataType '>'
  | STRUCT ('<' members=fieldList? '>' | '<>')
  | INTERVAL unit=INTERVAL_UNIT (TO lastUnit=INTERVAL_UNIT)?
  | plainName ('(' sizes+=NUMBER (',' sizes+=NUMBER)* ')' | zone=(WITH | WITHOUT) WORD? TIME ZONE)?
    (COLLATE collation=qualifiedName)?
  ;

fieldList : members+=field (',' members+=field)*;
field     : label=word ':'? declared=dataType (NOT NULL_)? (COMMENT STRING)?;

// Names. Spark reserves no word, so keywords.cpp also turns a keyword into a WORD where its neighbours show a name.

qualifiedName : first=name ('.' rest+=word)*;
nameList      : '(' names+=word (',' names+=word)* ')';

word : name | leadingKeyword;
name : plainName | joiningKeyword;

// What may be an alias without AS.
plainName
  : WORD | QUOTED_WORD
  | ADD | ALTER | ASC | BY | CACHE | CASCADE | CATALOG | CHANGE | CLEAR | CLUSTERED | COLUMN | COLUMNS | COMMENT
  | CREATE | CURRENT | DATABASE | DECLARE | DELETE | DESC | DESCRIBE | DETERMINISTIC | DIRECTORY | DROP | ELSE | END
  | EXECUTE | EXISTS | EXPLAIN | EXTENDED | EXTERNAL | FIRST | FOLLOWING | FORMATTED | FUNCTION | FUNCTIONS | GLOBAL
  | IF | INTERVAL | INTO | LANGUAGE | LAST | LOCATION | MATCHED | MERGE | MSCK | NAMESPACE | NULLS | OPTIMIZE | OPTIONS
  | OVERWRITE | PARTITION | PARTITIONED | PARTITIONS | PRECEDING | PROPERTIES | PURGE | QUERY | RANGE | REFRESH | RENAME
  | REPAIR | REPLACE | RESET | RESTRICT | RETURN | RETURNS | ROW | ROWS | SCHEMA | SET | SHOW | SQL | TABLE | TABLES
  | TBLPROPERTIES | TEMP | TEMPORARY | THEN | TIME | TO | TRUNCATE | UNCACHE | UNKNOWN | UNSET | UPDATE | USE | USING
  | VACUUM | VAR | VARIABLE | VIEW | WITH | WITHOUT | ZONE
  ;

// These go on from an operand, so they are names where an operand starts.
joiningKeyword
  : AND | ARRAY | AS | COLLATE | DEFAULT | DIV | ESCAPE | EXCEPT | FILTER | FOR | GROUP | HAVING | IGNORE | ILIKE | IN | BARE_IN
  | INTERSECT | IS | LIKE | LIMIT | MAP | MINUS | OFFSET | OR | ORDER | OUTER | OVER | PLACING | REGEXP | RESPECT
  | RLIKE | STRUCT | UNION | VALUES | WHERE | WINDOW | WITHIN | JOIN | JOIN_USING | ON | PIVOT | TABLESAMPLE | UNPIVOT
  | QUALIFY
  ;

// These mean something where an operand starts.
leadingKeyword
  : ALL | ANY | BETWEEN | BOTH | CASE | CAST | DISTINCT | FALSE_ | FROM | LATERAL | LEADING | NOT | NULL_ | SELECT | SOME
  | TRAILING | TRUE_ | TRY_CAST | WHEN
  ;
