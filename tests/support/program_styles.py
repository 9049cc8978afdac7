"""Ways in which people and other generators write constraints, each with the requirement that it states.

In a program `each:` is the loop over all activities, `@f` is `activity_f(a)`, and `LEGS` and `MODE` are the journey's.
`A` and `B` stand for attractions, `H` for a hotel, `R` for a restaurant and `L` for an attraction type.
"""

import ast
import copy
import json
import re

from tripforge.requirements.model import (
    AllOf,
    AnyOf,
    Condition,
    Constant,
    Every,
    HotelEveryNight,
    HotelNear,
    Intercity,
    Members,
    Order,
    Scope,
    Some,
    Total,
)


def spelled_out(program):
    program = program.replace("each:", "for a in allactivities(plan):").replace(
        "MODE", "innercity_transport_type(LEGS)"
    )
    program = program.replace("INTERCITY", "@type in ['train', 'airplane']").replace("SIGHT", "@type=='attraction'")
    program = program.replace("STAY", "@type=='accommodation'").replace(
        "MEAL", "@type in ('breakfast','lunch','dinner')"
    )
    return re.sub(r"@(\w+)", r"activity_\1(a)", program.replace("LEGS", "@transports"))


def sights(**narrower):
    return Scope(frozenset(["attraction"]), **narrower)


def stays(**narrower):
    return Scope(frozenset(["accommodation"]), **narrower)


MEALS = Scope(frozenset(["breakfast", "lunch", "dinner"]))
SERVICES = Scope(frozenset(["train", "airplane"]))
_PICK_SERVICES = "s=[]\neach:\n  if INTERCITY: s.append(a)\n"
_LAST_HOTEL = "each:\n  if STAY: h=@position\n"
_INDEXES = 'i=0\neach:\n  if SIGHT:\n    if @position=="A"{0}: x=i\n    if @position=="B"{1}: y=i\n  i+=1\n'

_STYLES = {
    Total("days", "==", 4): ["result=4==day_count(plan)", "n=len(plan['itinerary'])\nresult=not n!=4"],
    Total("people", ">=", 2): ["if plan['people_number']<2: result=False\nelse: result=True"],
    Total("cost", "<=", 150, sights()): [
        "t=0\neach:\n  if SIGHT: t+=@cost\nresult=t<=150",
        "t=0.0\neach:\n  if @type!='attraction': continue\n  c=a['cost']\n  t=c+t\nresult=not t>150",
        "t=0\neach:\n  t+=@cost if SIGHT else 0\nresult=True if 150>=t else False",
        "c=[]\neach:\n  if SIGHT: c.append(@cost)\nlimit=150\nresult=sum(c)<=limit",
        "t=0\nfor d in plan['itinerary']:\n  for a in d['activities']:\n    if SIGHT: t+=@cost\nresult=t<=50*3",
    ],
    Total("cost", "<=", 900, MEALS): [
        "t=0\neach:\n  k=@type\n  if k=='lunch' or k=='dinner': t+=@cost\n  elif k=='breakfast': t+=@cost\n"
        "result=t<=900"
    ],
    Total("total_cost", "<=", 6000): [
        "t=0\neach:\n  t+=@cost+innercity_transport_cost(LEGS)\nresult=t<=6000",
        "x,y=0,0\neach:\n  x+=@cost\n  if LEGS: y+=innercity_transport_cost(LEGS)\nresult=x+y<=6000",
    ],
    Total("total_cost", "<=", 1200, Scope(day=2)): [
        "t=0\nfor a in dayactivities(plan,2):\n  t+=@cost\n  t+=innercity_transport_cost(LEGS)\nresult=t<=1200",
        "t=0\nfor d in range(day_count(plan)):\n  if d!=1: continue\n  for a in dayactivities(plan,d+1):\n"
        "    t+=@cost+innercity_transport_cost(LEGS)\nresult=t<=1200",
    ],
    Total("walk_km", "<=", 7.5): ["t=0\neach:\n  t+=innercity_transport_distance(LEGS, 'walk')\nresult=t<=7.5"],
    Total("journey_minutes", "<=", 200): [
        "t=0\neach:\n  if LEGS!=[]: t+=innercity_transport_time(LEGS)\nresult=t<=200",
        "t=0\neach:\n  if len(LEGS)>0: t+=innercity_transport_time(LEGS)\nresult=t<=200",
    ],
    Total("journey_cost", "<", 90, Scope(mode="taxi")): [
        "t=0\neach:\n  t+=innercity_transport_cost(LEGS,'taxi')\nresult=t<90"
    ],
    Total("count", "==", 3, Scope(mode="metro")): ["n=0\neach:\n  if LEGS and MODE=='metro': n+=1\nresult=n==3"],
    Total("count", ">=", 2, sights(free=True)): [
        "n=0\neach:\n  if SIGHT and @cost==0: n+=1\nresult=n>=2",
        "f=[]\neach:\n  if SIGHT:\n    if not @price: f.append(a)\nresult=len(f)>=2",
    ],
    Total("distinct_names", "==", 1, stays()): [
        "s=set()\neach:\n  if STAY: s.add(@position)\nresult=len(s)==1",
        "s=set()\neach:\n  if STAY: s.add(@position)\nn=0\nfor name in s: n+=1\nresult=n==1",
        "s=[]\neach:\n  if STAY and @position not in s: s.append(@position)\nn=0\nfor name in s: n+=1\nresult=n==1",
        "s=[]\nn=0\neach:\n  if STAY:\n    if @position in s: continue\n    s.append(@position)\n    n+=1\nresult=n==1",
    ],
    Members("name", "all", ("A", "B"), sights()): [
        's=set()\neach:\n  if SIGHT: s.add(@position)\nresult=s>={"A","B"}',
        's=set()\neach:\n  if SIGHT: s.add(@position)\nresult=not ({"A","B"}-s)',
        's=[]\neach:\n  if SIGHT: s.append(@position)\nresult="A" in s and "B" in s',
        's=[]\neach:\n  if SIGHT: s+=[@position]\nresult=set(["A","B"])<=set(s)',
        's=set()\neach:\n  if SIGHT: s.add(@position)\nresult=True\nfor n in {"A","B"}:\n  if n not in s: result=False',
        'x=y=False\neach:\n  if SIGHT:\n    if @position=="A": x=True\n    elif @position=="B": y=True\nresult=x and y',
        'result=True\nfor n in ["A","B"]:\n  f=False\n  each:\n    if SIGHT and @position==n: f=True\n  result&=f',
    ],
    Members("name", "none", ("A", "B"), sights()): [
        'result=True\neach:\n  for n in ["A","B"]:\n    if SIGHT and @position==n: break\n  else: continue\n'
        "  result=False",
        's=set()\neach:\n  if SIGHT: s.add(@position)\nresult=len(s&{"A","B"})==0',
        's=set()\neach:\n  if SIGHT: s.add(@position)\nresult=({"A","B"}&s)==set()',
        'result=True\neach:\n  if SIGHT and @position in {"A","B"}:\n    result=False\n    break',
        'result=False\neach:\n  if SIGHT and @position in ["A","B"]: break\nelse:\n  result=True',
    ],
    Members("label", "all", ("L",), sights()): [
        'result=False\neach:\n  result=result or SIGHT and attraction_type(a,target_city(plan))=="L"',
        'f=0\nc=target_city(plan)\neach:\n  if SIGHT and attraction_type(a,c)=="L": f=1\nresult=f==1',
    ],
    Members("mode", "only", ("walk", "metro")): [
        "s=set()\neach:\n  if LEGS: s.add(MODE)\nresult=s<={'walk','metro'}",
        "result=True\neach:\n  if MODE not in ['walk','metro','empty']: result=False",
    ],
    Members("mode", "none", ("taxi",)): ["s=set()\neach:\n  s.add(MODE)\nresult='taxi' not in s"],
    Members("type", "exactly", ("train",), SERVICES): [
        "s=set()\neach:\n  if INTERCITY: s.add(intercity_transport_type(a))\nresult=s=={'train'}"
    ],
    Members("type", "all", ("lunch", "dinner"), Scope(day=1)): [
        "s=set()\nfor a in dayactivities(plan,1): s.add(@type)\nresult={'lunch','dinner'}<=s"
    ],
    Some(sights(day=2, name="A")): [
        'result=False\nfor a in dayactivities(plan,2):\n  if SIGHT and @position=="A": result=True',
        "result=False\nif 2<=day_count(plan):\n  for a in dayactivities(plan,2):\n"
        '    if SIGHT and @position=="A": result=True',
        "result=False\nfor d in plan['itinerary']:\n  for a in d['activities']:\n"
        "    if d['day']==2 and SIGHT and a['position']==\"A\": result=True",
    ],
    Some(sights(name="A"), (Condition("start_time", ">=", "09:00"), Condition("end_time", "<=", "15:00"))): [
        "result=False\neach:\n  if SIGHT and @position==\"A\":\n    if '09:00'<=@start_time and @end_time<='15:00':\n"
        "      result=True\n      break",
        "result=False\neach:\n  if SIGHT and @position==\"A\": result=@start_time>='09:00' and @end_time<='15:00'",
    ],
    Every(stays(), Condition("room_type", "==", 2)): [
        "result=True\neach:\n  if STAY: result=result and room_type(a)==2",
        "bad=False\neach:\n  if not STAY or room_type(a)==2: continue\n  bad=True\nresult=not bad",
        "s=set()\neach:\n  if STAY: s.add(room_type(a))\nresult=s<={2}",
    ],
    Every(Scope(), Condition("journey_km", "<=", 4.5), (Condition("mode", "!=", "taxi"),)): [
        "result=True\neach:\n  if innercity_transport_distance(LEGS)>4.5 and MODE!='taxi': result=False"
    ],
    AllOf((Every(sights(), Condition("tickets", "==", 2)), Every(Scope(mode="taxi"), Condition("cars", ">=", 1)))): [
        "result=True\neach:\n  if SIGHT and @tickets!=2: result=False\n"
        "  elif MODE=='taxi' and taxi_cars(LEGS)<1: result=False"
    ],
    Intercity("outbound", Condition("start_time", "<=", "09:00")): [
        _PICK_SERVICES + "result=bool(s) and activity_start_time(s[0])<='09:00'",
        "result=False\neach:\n  if INTERCITY:\n    result=@start_time<='09:00'\n    break",
        "t=None\neach:\n  if INTERCITY and t is None: t=@start_time\nresult=t is not None and t<='09:00'",
        "t=''\neach:\n  if INTERCITY:\n    if t=='': t=@start_time\nresult=t!='' and t<='09:00'",
        "result=False\nseen=False\neach:\n  if INTERCITY and not seen:\n    seen=True\n    result=@start_time<='09:00'",
        "result=False\nn=0\neach:\n  if INTERCITY:\n    if n==0 and @start_time<='09:00': result=True\n    n+=1",
        "t=[]\neach:\n  if INTERCITY: t.append(@start_time)\nresult=t!=[] and t[0]<='09:00'",
    ],
    Intercity("return", Condition("type", "!=", "airplane")): [
        _PICK_SERVICES + "result=len(s)>=2 and intercity_transport_type(s[-1])!='airplane'",
        _PICK_SERVICES + "result=False\nif s:\n  last=s[1]\n  result=last['type']!='airplane'",
        "last=None\neach:\n  if INTERCITY: last=a\nresult=last is not None and activity_type(last)!='airplane'",
        "result=allactivities(plan)[-1]['type']!='airplane'",
    ],
    Order(sights(name="A"), sights(name="B")): [
        'result=seen=False\neach:\n  if SIGHT and @position=="A": seen=True\n'
        '  if SIGHT and @position=="B" and seen: result=True',
        'result=seen=False\neach:\n  if SIGHT and @position=="A": seen=True\n'
        '  elif seen and SIGHT and @position=="B":\n    result=True\n    break',
        "x=y=-1\n" + _INDEXES.format("", "") + "result=x>=0 and y>=0 and x<y",
        "x=y=-1\n" + _INDEXES.format(" and x==-1", " and y<0") + "result=x!=-1 and y>x",
        "x=y=None\n" + _INDEXES.format(" and x is None", "") + "result=x is not None and y is not None and x<y",
        "x=y=-1\n" + _INDEXES.format("", "") + "result=0<=x<y",
        'x=y=0\ni=0\neach:\n  i+=1\n  if SIGHT and @position=="A": x=i\n  if SIGHT and @position=="B": y=i\n'
        "result=x>0 and y>x",
        "s=allactivities(plan)\nx=y=-1\nfor i in range(allactivities_count(plan)):\n  a=s[i]\n"
        '  if SIGHT and @position=="A": x=i\n  if SIGHT and @position=="B": y=i\nresult=-1<x<y',
    ],
    Order(stays(name="H"), sights(name="B")): [
        'x=[]\ny=[]\ni=0\neach:\n  if STAY and @position=="H": x.append(i)\n  if SIGHT and @position=="B": y+=[i]\n'
        "  i+=1\nresult=bool(x) and bool(y) and min(x)<max(y)",
        'x=-1\nresult=False\ni=0\neach:\n  if STAY and @position=="H" and x<0: x=i\n'
        '  if SIGHT and @position=="B" and x>=0: result=True\n  i+=1',
    ],
    Order(Scope(name="H"), Scope(name="R"), both_required=False, visits="last"): [
        'x=0\ny=0\ni=0\neach:\n  if @position=="H": x=i\n  if @position=="R": y=i\n  i+=1\nresult=x<y'
    ],
    HotelNear("A", "<=", 4.5): [
        "h=''\n" + _LAST_HOTEL + 'result=poi_distance(target_city(plan),"A",h)<=4.5',
        "h=None\n" + _LAST_HOTEL + 'result=h is not None and poi_distance(target_city(plan),h,"A")<=4.5',
    ],
    Members("train_type", "only", ("G", "C"), Scope(frozenset(["train"]))): [
        "result=True\neach:\n  if @type=='train' and a['TrainID'][0] not in ['G','C']: result=False",
        "s=set()\neach:\n  if @type=='train': s.add(a['TrainID'][:1])\nresult=s<={'G','C'}",
    ],
    AllOf(
        (
            Intercity("outbound", Condition("type", "==", "train")),
            Intercity("outbound", Condition("train_type", "==", "G")),
        )
    ): [
        "a=allactivities(plan)[0]\nresult=@type=='train' and a['TrainID'][0]=='G'",
    ],
    Every(stays(), Condition("price", "<=", 600)): ["result=True\neach:\n  if STAY and @price>600: result=False"],
    Total("count", "<=", 3, sights(daily="every")): [
        "result=True\nfor d in range(1,day_count(plan)+1):\n  n=0\n  for a in dayactivities(plan,d):\n"
        "    if SIGHT: n+=1\n  if n>3: result=False",
    ],
    Total("walk_km", "<=", 2.5, Scope(daily="but_last")): [
        "result=True\nfor d in plan['itinerary'][:-1]:\n  t=0\n  for a in d['activities']:\n"
        "    t+=innercity_transport_distance(LEGS,'walk')\n  result=result and t<=2.5",
    ],
    Members("type", "all", ("breakfast",), Scope(daily="full")): [
        "result=True\nfor d in range(1,day_count(plan)+1):\n  f=False\n  for a in dayactivities(plan,d):\n"
        "    if @type=='breakfast': f=True\n  if d>1 and d<day_count(plan) and not f: result=False",
    ],
    Members("label", "none", ("L",), sights(day=2)): [
        "note='unused'\ns=set()\nfor a in dayactivities(plan,2):\n  if SIGHT: s.add(attraction_type(a,'Shanghai'))\n"
        "result=not s&{'L'}",
    ],
    Intercity("return", Condition("price", "<=", 400)): [_PICK_SERVICES + "result=activity_price(s[-1])<=400"],
    HotelNear("B", "<=", 6.5): [
        'result=False\neach:\n  if STAY:\n    h=@position\n    result=poi_distance(target_city(plan),"B",h)<=6.5',
    ],
    Total("cost", "<=", 1500, stays()): [
        "t=0\neach:\n  if STAY: t+=@cost\nresult=t/5<=300",
        "t=0\neach:\n  if STAY: t+=@cost\nresult=250>=t/3/(3-1)",
    ],
    HotelEveryNight(): [
        "result=True\nfor d in range(1,day_count(plan)):\n  f=False\n  for a in dayactivities(plan,d):\n"
        "    if STAY: f=True\n  if not f: result=False",
        "result=True\nfor d in plan['itinerary'][:-1]:\n  n=0\n  for a in d['activities']:\n"
        "    if STAY: n+=1\n  if n==0: result=False",
    ],
    AnyOf((Total("days", "==", 2), Members("name", "all", ("H",), stays()))): [
        'one=day_count(plan)==2\ntwo=False\neach:\n  if STAY and @position=="H": two=True\nresult=one or two',
        "r=[]\nresult=day_count(plan)==2\nr.append(result)\ns=set()\neach:\n  if STAY: s.add(@position)\n"
        'result={"H"}&s\nr.append(result)\nresult=False\nfor x in r:\n  if x: result=True',
    ],
    Constant(False): ["x=1", "result=(", "import os\nresult=True", "result=1>2"],
}
STYLES = [(spelled_out(program), requirement) for requirement, programs in _STYLES.items() for program in programs]


def about(program, judge, rng):
    """The program with places of a plan for its stand-in names."""

    def name(match):
        types = {"H": ["accommodation"], "R": ["lunch", "dinner"]}.get(match[1], ["attraction"])
        chosen = rng.choice([stop["name"] for stop in judge.stops if stop["type"] in types] or ["Nowhere"])
        sight = judge.city.attractions.get(chosen) if match[1] == "L" else None
        return json.dumps(sight.label if sight else chosen, ensure_ascii=False)

    return re.sub(r"""["']([ABHRL])["']""", name, program)


def mutated(program, rng):
    """A program with one small change: what a careless or an inventive author would write."""
    tree = ast.parse(program)
    nodes = list(ast.walk(tree))
    node = rng.choice([node for node in nodes if isinstance(node, ast.expr | ast.If | ast.For | ast.Module)])
    if isinstance(node, ast.Compare):
        node.ops[0] = rng.choice([ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn, ast.Is])()
    elif isinstance(node, ast.BoolOp):
        node.op = ast.Or() if isinstance(node.op, ast.And) else ast.And()
    elif isinstance(node, ast.Constant):
        words = ["", "A", "H", "attraction", "accommodation", "train", "breakfast", "taxi", "empty", "12:00"]
        node.value = rng.choice(words if isinstance(node.value, str) else [True, False, None, 0, 1, -1, 2, 3, 5])
    elif isinstance(node, ast.Name):
        node.id = rng.choice([other.id for other in nodes if isinstance(other, ast.Name)])
    elif hasattr(node, "body") and isinstance(node.body, list):
        statements = [other for other in nodes if isinstance(other, ast.stmt)] + [ast.Break(), ast.Continue()]
        match rng.randrange(4):
            case 0:
                rng.shuffle(node.body)
            case 1:
                node.body[rng.randrange(len(node.body))] = ast.Pass()
            case 2 if isinstance(node, ast.If):
                node.test = ast.UnaryOp(ast.Not(), node.test)
            case _:
                block = rng.choice([node.body, node.body, getattr(node, "orelse", node.body)])
                block.insert(rng.randint(0, len(block)), copy.deepcopy(rng.choice(statements)))
    return ast.unparse(tree)
